package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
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
	Pack  match.Pack  `json:"pack"`
	Total int         `json:"total"`
	Deals []shownDeal `json:"deals"`

	frames int
}

// shownDeal has the two games to compare first.
type shownDeal struct {
	Source string      `json:"source"`
	Title  string      `json:"title"`
	Games  []shownGame `json:"games"`
}

type shownGame struct {
	Agent   string  `json:"agent"`
	Won     bool    `json:"won"`
	Outcome string  `json:"outcome"`
	Frames  []frame `json:"frames"`
	// Fatal is the frame of the action that lost a winnable deal, if the solver found one.
	Fatal int `json:"fatal,omitempty"`
}

// frame is the table after an action.
type frame struct {
	Words  string `json:"w"`
	Card   int    `json:"c"`
	Placed int    `json:"p"`
	// Changes has each pile that differs from the last frame's: its index, its
	// size, the number of cards face down, then the cards that show.
	Changes [][]int `json:"x"`
}

// showExamples shows the deals that tell the strongest agents apart. Where no
// agents differ, it shows the examples as they come.
func (s *section) showExamples(source string, saved *eval.Saved) error {
	if s.Viewer.Pack.Kind == "" {
		return nil
	}
	wins := map[string]int{}
	for _, score := range saved.Agents {
		wins[score.Agent] = score.Wins
	}
	var differing, alike [][]*eval.Playthrough
	for _, games := range saved.Examples {
		if len(games) == 0 || slices.Contains(games, nil) {
			return errors.New("an example has no game")
		}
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
		if err := s.show(source, games[:min(len(games), gamesOfADeal)]); err != nil {
			return err
		}
	}
	return nil
}

// show adds some games on one deal to the viewer, while it has room.
func (s *section) show(source string, games []*eval.Playthrough) error {
	if s.Viewer.frames >= framesOfASection {
		return nil
	}
	deal := shownDeal{Source: source, Title: fmt.Sprint("Deal ", games[0].Episode)}
	for i, game := range games {
		shown, err := s.film(game)
		if err != nil {
			return err
		}
		if i < 2 {
			deal.Title += fmt.Sprintf("%s %s %s", [2]string{":", ","}[i], shown.Agent, map[bool]string{true: "won", false: "lost"}[shown.Won])
		}
		deal.Games, s.Viewer.frames = append(deal.Games, shown), s.Viewer.frames+len(shown.Frames)
	}
	s.Viewer.Deals, s.Viewer.Total = append(s.Viewer.Deals, deal), s.game.Spec().CardsToPlace
	return nil
}

// film plays a game through the rules, and takes a frame of every step.
func (s *section) film(game *eval.Playthrough) (shownGame, error) {
	recording, err := match.FromPlaythrough(s.game, game)
	if err != nil {
		return shownGame{}, err
	}
	m, err := recording.Start()
	if err != nil {
		return shownGame{}, err
	}
	shown, table := shownGame{Agent: label(game.Agent), Won: game.Won}, m.Frame()
	shown.Fatal = recording.Fatal
	shown.Frames = []frame{{"The deal", match.Hidden, 0, changes(match.Frame{}, table)}}
	for _, action := range recording.Actions[:min(len(recording.Actions), framesOfAGame)] {
		if err := m.Apply(action); err != nil {
			return shown, err
		}
		step, before := m.Steps[len(m.Steps)-1], table
		table = m.Frame()
		shown.Frames = append(shown.Frames, frame{step.Words, step.Card, m.Placed(), changes(before, table)})
	}
	if shown.Outcome = m.Outcome(); len(recording.Actions) > framesOfAGame {
		shown.Outcome = "The game goes on: patience replay shows the rest."
		return shown, nil
	}
	if s.exampleLosses == nil {
		s.exampleLosses = newLosses(s.game)
	}
	s.exampleLosses.addState(m.Position())
	return shown, nil
}

func changes(before, after match.Frame) [][]int {
	changed := [][]int{}
	for i, pile := range after.Piles {
		if before.Piles == nil || !pile.Equal(before.Piles[i]) {
			changed = append(changed, append([]int{i, pile.Size, pile.Down}, pile.Cards...))
		}
	}
	return changed
}
