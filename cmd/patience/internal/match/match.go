// Package match follows one game for people to look at: its moves in words,
// its table as plain data to draw, undo, and an agent's advice. The terminal
// and the report both draw from it, so neither holds a rule.
package match

import (
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/usage"
)

// Match is one deal, and the actions taken on it so far.
type Match struct {
	Game env.Game
	Pack Pack
	Deal env.Deal
	// Steps is to be read only.
	Steps []Step

	state env.State
}

// Step is an action that was taken.
type Step struct {
	Action env.Action
	Spelling
	before env.State
}

// New lays out a deal.
func New(game env.Game, deal env.Deal) (*Match, error) {
	m := &Match{Game: game, Pack: PackOf(game), Deal: slices.Clone(deal), state: game.NewState()}
	return m, m.state.Reset(deal)
}

// ByHand returns the game with the same rules whose actions are hand moves.
// A person is not held to a limit on steps that was not asked for.
func ByHand(game env.Game) (env.Game, error) {
	if game, ok := game.(*klondike.Game); ok && !game.Rules().Atomic {
		rules := game.Rules()
		rules.Atomic, rules.MaxSteps = true, klondike.MaxStepLimit
		return klondike.New(rules)
	}
	return game, nil
}

// Status says whether the game goes on, or how it ended.
func (m *Match) Status() env.Status { return m.state.Status() }

// Placed counts the cards placed.
func (m *Match) Placed() int { return m.state.Placed() }

// Position returns a copy of the state, for an Adviser.
func (m *Match) Position() env.State {
	position := m.Game.NewState()
	position.CopyFrom(m.state)
	return position
}

// Apply takes an action. An illegal one is an error and changes nothing.
func (m *Match) Apply(action env.Action) error {
	before := m.Position()
	if _, err := m.state.Apply(action); err != nil {
		return err
	}
	m.Steps = append(m.Steps, Step{action, m.Pack.spell(before, action), before})
	return nil
}

// Undo takes back the last step, if there is one. Cards that it turned are
// hidden again.
func (m *Match) Undo() bool {
	last := len(m.Steps) - 1
	if last < 0 {
		return false
	}
	m.state, m.Steps = m.Steps[last].before, m.Steps[:last]
	return true
}

// Play makes a hand move, in a game that came from ByHand.
func (m *Match) Play(move string) error {
	move = strings.TrimSpace(move)
	if game, ok := m.Game.(*klondike.Game); ok {
		action, err := game.ParseMove(move)
		if err != nil {
			return err
		}
		// By hand a game is lost as soon as drawing is futile, but the record
		// of a game of progress actions draws on to the end of the stock.
		if m.Status() == env.Stuck && action >= klondike.Draw {
			return nil
		}
		if slices.Contains(m.state.Legal(nil), action) {
			return m.Apply(action)
		}
	}
	legal := m.LegalMoves()
	if len(legal) == 0 {
		return usage.Errorf("%.20q comes after the end of the game", move)
	}
	i := slices.IndexFunc(legal, func(name string) bool { return strings.EqualFold(name, move) })
	if i < 0 {
		return usage.Errorf("%.20q is not legal here; the legal moves are %s", move, strings.Join(legal, ", "))
	}
	return m.Apply(m.state.Legal(nil)[i])
}

// LegalMoves spells each legal action, in ascending order.
func (m *Match) LegalMoves() (moves []string) {
	for _, action := range m.state.Legal(nil) {
		moves = append(moves, string(m.state.AppendMoves(nil, action)))
	}
	return moves
}

// Moves returns all the hand moves made so far.
func (m *Match) Moves() []string {
	moves := []string{}
	for _, step := range m.Steps {
		moves = append(moves, step.Moves...)
	}
	return moves
}

// Route is a legal action, with the indices in Frame.Piles of the piles that
// it takes cards from and to. Foundations stands for all four of them.
type Route struct {
	Action   env.Action
	From, To int
}

// Routes returns the legal actions that move cards, in the built-in games.
func (m *Match) Routes() (routes []Route) {
	view := m.view()
	for _, action := range view.Legal(nil) {
		route := Route{action, Stock, Waste}
		switch view := view.(type) {
		case *klondike.View:
			if move := view.Move(action); move.Card != klondike.Unknown {
				route.From, route.To = klondikePile(move.From), klondikePile(move.To)
			}
		case *metro.View:
			if action != metro.Draw {
				route.From, route.To = Waste, Stacks+int(action)
			}
		}
		routes = append(routes, route)
	}
	return routes
}

func klondikePile(place int) int {
	switch place {
	case klondike.Stock:
		return Waste
	case klondike.Foundation:
		return Foundations
	}
	return Tableau + place
}

func (m *Match) view() env.View {
	view := m.Game.NewView()
	m.state.ViewInto(view)
	return view
}
