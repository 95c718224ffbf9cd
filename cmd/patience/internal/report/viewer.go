package report

import (
	"cmp"
	"slices"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/env"
)

// These keep a page to a few megabytes.
const (
	dealsOfAnEvaluation = 8
	gamesOfADeal        = 4
	framesOfAGame       = 1000
	framesOfASection    = 20_000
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
	Source  string      `json:"source"`
	Episode int64       `json:"episode"`
	Games   []shownGame `json:"games"`
}

type shownGame struct {
	Agent   *player `json:"agent"`
	Won     bool    `json:"won"`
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
	// Changes has each pile that differs from the last frame's: its index, its
	// size, the number of cards face down, then the cards that show.
	Changes [][]int `json:"x"`
	// Marks has the mark of each pile whose mark is new.
	Marks map[int]string `json:"m,omitempty"`
}

// playedGame is a game and who played it.
type playedGame struct {
	*eval.Playthrough
	player *player
}

var causeWords = map[eval.Cause]string{
	eval.CauseDeal:      "This deal cannot be won.",
	eval.CauseMistake:   "A mistake lost a winnable deal.",
	eval.CauseActionSet: "Outside the action set: only a hand move that no action offers could still have won.",
	eval.CauseStepLimit: "It could still be won when it was cut short.",
	eval.CauseUnknown:   "The solver could not tell where it was lost.",
}

// showExamples shows the deals that tell the strongest agents apart. Where no
// agents differ, it shows the examples as they come.
func (s *section) showExamples(chart winRates, saved *eval.Saved) error {
	if len(s.Viewer.Look.Places) == 0 {
		return nil
	}
	wins := map[string]int{}
	for _, score := range saved.Agents {
		wins[score.Agent] = score.Wins
	}
	var differing, alike [][]*eval.Playthrough
	for _, games := range saved.Examples {
		slices.SortStableFunc(games, func(a, b *eval.Playthrough) int { return cmp.Compare(wins[b.Agent], wins[a.Agent]) })
		winner := slices.IndexFunc(games, func(g *eval.Playthrough) bool { return g.Won })
		loser := slices.IndexFunc(games, func(g *eval.Playthrough) bool { return !g.Won })
		if winner < 0 || loser < 0 {
			alike = append(alike, games)
			continue
		}
		pair := []*eval.Playthrough{games[winner], games[loser]}
		differing = append(differing, append(pair, slices.DeleteFunc(games, func(g *eval.Playthrough) bool { return slices.Contains(pair, g) })...))
	}
	slices.SortStableFunc(differing, func(a, b []*eval.Playthrough) int {
		return cmp.Or(cmp.Compare(wins[b[0].Agent]+wins[b[1].Agent], wins[a[0].Agent]+wins[a[1].Agent]), cmp.Compare(wins[b[0].Agent], wins[a[0].Agent]))
	})
	if len(differing) == 0 {
		differing = alike
	}
	for _, games := range differing[:min(len(differing), dealsOfAnEvaluation)] {
		var played []playedGame
		for _, game := range games[:min(len(games), gamesOfADeal)] {
			played = append(played, playedGame{game, chart.Player(game.Agent)})
		}
		if err := s.show(chart.Source, played); err != nil {
			return err
		}
	}
	return nil
}

// show adds some games on one deal to the viewer, while it has room.
func (s *section) show(source string, games []playedGame) error {
	if s.Viewer.frames >= framesOfASection {
		return nil
	}
	deal := shownDeal{Source: source, Episode: games[0].Episode}
	for _, game := range games {
		shown, err := s.film(game)
		if err != nil {
			return err
		}
		deal.Games = append(deal.Games, shown)
		s.Viewer.frames += len(shown.Frames)
	}
	s.Viewer.Deals = append(s.Viewer.Deals, deal)
	s.Viewer.Total = s.game.Spec().CardsToPlace
	return nil
}

// film plays a game through the rules, and takes a frame of every step.
func (s *section) film(game playedGame) (shownGame, error) {
	recording, err := recordings.FromPlaythrough(s.game, game.Playthrough)
	if err != nil {
		return shownGame{}, err
	}
	m, err := match.New(recording.Game, recording.Deal)
	if err != nil {
		return shownGame{}, err
	}
	shown := shownGame{Agent: game.player, Won: game.Won, Fatal: recording.Fatal, Cause: causeWords[recording.Cause]}
	table := m.Layout()
	shown.Frames = []frame{newFrame("The deal", env.NoCard, 0, nil, table.Piles)}
	for _, action := range recording.Actions[:min(len(recording.Actions), framesOfAGame)] {
		if err := m.Apply(action); err != nil {
			return shown, err
		}
		step, before := m.Steps[len(m.Steps)-1], table
		table = m.Layout()
		shown.Frames = append(shown.Frames, newFrame(step.Words, step.Card, m.Placed(), before.Piles, table.Piles))
	}
	shown.Outcome = m.Outcome()
	if len(recording.Actions) > framesOfAGame {
		shown.Outcome = "The game goes on: patience replay shows the rest."
	}
	return shown, nil
}

func newFrame(words string, card, placed int, before, after []env.Pile) frame {
	f := frame{Words: words, Card: card, Placed: placed, Changes: [][]int{}, Marks: map[int]string{}}
	for i, pile := range after {
		old := env.Pile{Size: -1}
		if before != nil {
			old = before[i]
		}
		if pile.Size != old.Size || pile.Down != old.Down || !slices.Equal(pile.Cards, old.Cards) {
			f.Changes = append(f.Changes, append([]int{i, pile.Size, pile.Down}, pile.Cards...))
		}
		if pile.Mark != old.Mark {
			f.Marks[i] = pile.Mark
		}
	}
	return f
}
