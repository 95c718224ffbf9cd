package report

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// These keep a page to a few megabytes.
const (
	dealsOfAKind     = 8
	gamesOfADeal     = 4
	framesOfAGame    = 1000
	framesOfASection = 20_000
)

// viewer is what the page's script draws. Every frame is worked out here, so
// the script knows no rule.
type viewer struct {
	Look  env.Look    `json:"look"`
	Total int         `json:"total"`
	Deals []shownDeal `json:"deals"`

	frames int
}

// shownDeal has the two games to compare first.
type shownDeal struct {
	Source string `json:"source"`
	// Noun is "Deal" or "Position".
	Noun  string      `json:"noun"`
	Games []shownGame `json:"games"`
}

type shownGame struct {
	Agent   string  `json:"agent"`
	Won     bool    `json:"won"`
	Episode int64   `json:"episode"`
	Outcome string  `json:"outcome"`
	Frames  []frame `json:"frames"`
	// Fatal is the frame of the action that lost a winnable deal, if the solver found one.
	Fatal int `json:"fatal,omitempty"`
	// Cause says in a sentence why the game was lost, if the solver was asked.
	Cause string `json:"cause,omitempty"`
}

// frame is the table after an action.
type frame struct {
	Words  string `json:"w"`
	Card   int    `json:"c"`
	Placed int    `json:"p"`
	// Changes has each pile that differs from the last frame's, by its index:
	// its size, its number of cards face down, its mark, and the cards that show.
	Changes map[int][]any `json:"x"`
}

// playedGame is a game that the viewer may show.
type playedGame struct {
	by   *outcome
	deal string
	won  bool
	load func() (*eval.Playthrough, error)
}

var causeWords = map[eval.Cause]string{
	eval.CauseDeal:      "This deal cannot be won.",
	eval.CauseMistake:   "A mistake lost a winnable deal.",
	eval.CauseActionSet: "Outside the action set: only a hand move that no action offers could still have won.",
	eval.CauseStepLimit: "It could still be won when it was cut short.",
	eval.CauseUnknown:   "The solver could not tell where it was lost.",
}

// fillViewer shows deals on which agents differ, or else an evaluation's examples
// as they come, and then each dataset's first win and first loss.
func (s *section) fillViewer() error {
	if len(s.Viewer.Look.Places) == 0 {
		return nil
	}
	var chosen, firsts [][]playedGame
	for _, e := range s.Evaluations {
		var games []playedGame
		for _, game := range slices.Concat(e.Examples...) {
			games = append(games, playedGame{e.of(game.Agent), game.Deal, game.Won, func() (*eval.Playthrough, error) { return game, nil }})
		}
		differing, alike := sortByDeal(games)
		if len(differing) == 0 {
			differing = alike
		}
		chosen = append(chosen, differing...)
	}
	var games []playedGame
	for _, d := range s.datasets {
		games = append(games, d.first...)
		for _, won := range []bool{true, false} {
			if i := slices.IndexFunc(d.first, func(g playedGame) bool { return g.won == won }); i >= 0 {
				firsts = append(firsts, d.first[i:i+1])
			}
		}
	}
	differing, _ := sortByDeal(games)
	for _, games := range slices.Concat(chosen, differing, firsts) {
		if err := s.show(games); err != nil {
			return err
		}
	}
	return nil
}

// sortByDeal returns a few deals of each kind. Those on which agents differ have
// a winner first and a loser second, and the strongest such pairs come first.
func sortByDeal(games []playedGame) (differing, alike [][]playedGame) {
	slices.SortStableFunc(games, func(a, b playedGame) int { return cmp.Compare(b.by.WinRate, a.by.WinRate) })
	byDeal := map[string][]playedGame{}
	for _, game := range games {
		byDeal[game.deal] = append(byDeal[game.deal], game)
	}
	for _, game := range games {
		group := byDeal[game.deal]
		delete(byDeal, game.deal)
		if other := slices.IndexFunc(group, func(g playedGame) bool { return g.won != game.won }); other > 0 {
			group[1], group[other] = group[other], group[1]
			if !game.won {
				slices.Reverse(group[:2])
			}
			differing = append(differing, group)
		} else if len(group) > 0 {
			alike = append(alike, group)
		}
	}
	strength := func(group []playedGame) float64 { return group[0].by.WinRate + group[1].by.WinRate }
	slices.SortStableFunc(differing, func(a, b []playedGame) int { return cmp.Compare(strength(b), strength(a)) })
	return differing[:min(len(differing), dealsOfAKind)], alike[:min(len(alike), dealsOfAKind)]
}

// show adds some games on one deal to the viewer, while it has room.
func (s *section) show(games []playedGame) error {
	if s.Viewer.frames >= framesOfASection {
		return nil
	}
	first := games[0].by
	deal := shownDeal{Source: first.from.name + ": " + nounOf(first.starts, 2), Noun: "Deal"}
	if first.starts.List.Kind == env.ListOfPositions {
		deal.Noun = "Position"
	}
	for _, game := range games[:min(len(games), gamesOfADeal)] {
		shown, err := s.film(game)
		if err != nil {
			return usage.Damagedf("a game stored in %s is damaged (%w); make that %s again", game.by.from.dir, err, game.by.from.kind.noun)
		}
		if slices.ContainsFunc(games, func(g playedGame) bool { return g.by.from != game.by.from }) {
			deal.Source, shown.Agent = "Datasets compared", shown.Agent+" in "+game.by.from.name
		}
		deal.Games = append(deal.Games, shown)
		s.Viewer.frames += len(shown.Frames)
	}
	s.Viewer.Deals = append(s.Viewer.Deals, deal)
	return nil
}

// film takes a stored game through the rules, with a frame for every step.
func (s *section) film(game playedGame) (shownGame, error) {
	stored, err := game.load()
	if err != nil {
		return shownGame{}, err
	}
	recording, err := recordings.FromPlaythrough(s.game, stored)
	if err != nil {
		return shownGame{}, err
	}
	m, err := match.New(recording.Game, recording.Deal)
	if err != nil {
		return shownGame{}, err
	}
	shown := shownGame{Agent: game.by.Name, Episode: stored.Episode, Won: game.won, Fatal: recording.Fatal, Cause: causeWords[recording.Cause]}
	table := m.Layout()
	shown.Frames = []frame{newFrame("The start", env.NoCard, m.Placed(), nil, table.Piles)}
	for _, action := range recording.Actions[:min(len(recording.Actions), framesOfAGame)] {
		if err := m.Apply(action); err != nil {
			return shown, err
		}
		step, before := m.Steps[len(m.Steps)-1], table
		table = m.Layout()
		shown.Frames = append(shown.Frames, newFrame(step.Words, step.Card, m.Placed(), before.Piles, table.Piles))
	}
	shown.Outcome = m.Outcome()
	if stored.EndReason == env.BadReplies.String() {
		shown.Outcome = "Lost by replies that named no legal move."
	}
	if len(recording.Actions) > framesOfAGame {
		shown.Outcome = "The game goes on: patience replay shows the rest."
	}
	return shown, nil
}

func newFrame(words string, card, placed int, before, after []env.Pile) frame {
	f := frame{words, card, placed, map[int][]any{}}
	for i, pile := range after {
		if before == nil || !reflect.DeepEqual(pile, before[i]) {
			f.Changes[i] = []any{pile.Size, pile.Down, pile.Mark, append([]int{}, pile.Cards...)}
		}
	}
	return f
}
