// Package match follows one game for people to look at: its moves in words,
// its table as plain data to draw, undo, and an agent's advice. The terminal
// and the report both draw from it, so neither holds a rule. Start at [Match].
package match

import (
	"slices"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/internal/look"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Match is one deal, and the actions taken on it so far.
type Match struct {
	Game env.Game
	Look env.Look
	Deal env.Deal
	// Steps is to be read only.
	Steps []Step

	state env.State
}

// Step is an action that was taken.
type Step struct {
	Spelling
	before env.State
}

// New lays out a deal.
func New(game env.Game, deal env.Deal) (*Match, error) {
	m := &Match{Game: game, Look: look.Of(game), Deal: slices.Clone(deal), state: game.NewState()}
	return m, m.state.Reset(deal)
}

// Status says whether the game goes on, or how it ended.
func (m *Match) Status() env.Status { return m.state.Status() }

// Placed counts the cards placed.
func (m *Match) Placed() int { return m.state.Placed() }

// Position returns a copy of the state, for an Adviser.
func (m *Match) Position() env.State { return copyOf(m.Game, m.state) }

func copyOf(game env.Game, state env.State) env.State {
	copied := game.NewState()
	copied.CopyFrom(state)
	return copied
}

func viewOf(game env.Game, state env.State) env.View {
	view := game.NewView()
	state.ViewInto(view)
	return view
}

// Apply takes an action. An illegal one is an error and changes nothing.
func (m *Match) Apply(action env.Action) error {
	before := m.Position()
	if _, err := m.state.Apply(action); err != nil {
		return err
	}
	m.Steps = append(m.Steps, Step{spell(m.Game, before, action), before})
	return nil
}

// Undo takes back the last step. Cards that it turned are hidden again.
func (m *Match) Undo() error {
	last := len(m.Steps) - 1
	if last < 0 {
		return usage.Errorf("there is nothing to undo")
	}
	m.state, m.Steps = m.Steps[last].before, m.Steps[:last]
	return nil
}

// Play makes hand moves, in a game that came from env.ByHand.
func (m *Match) Play(moves ...string) error {
	for _, move := range moves {
		action, found, err := env.FindMove(m.Game, m.state, move)
		if found {
			err = m.Apply(action)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LegalMoves spells each legal action, in ascending order.
func (m *Match) LegalMoves() []string { return env.LegalMoves(m.state) }

// Moves returns all the hand moves made so far.
func (m *Match) Moves() []string {
	moves := []string{}
	for _, step := range m.Steps {
		moves = append(moves, step.Moves...)
	}
	return moves
}

// Legal describes each legal action, in ascending order.
func (m *Match) Legal() (legal []Spelling) {
	for _, action := range m.state.Legal(nil) {
		legal = append(legal, m.Spell(action))
	}
	return legal
}

// Layout returns the table. It is made from a View, so it gives no card away.
func (m *Match) Layout() env.Layout { return look.Layout(m.Game, viewOf(m.Game, m.state), m.actions()) }

func (m *Match) actions() []env.Action {
	actions := make([]env.Action, len(m.Steps))
	for i, step := range m.Steps {
		actions[i] = step.Action
	}
	return actions
}

// Playthrough returns the match so far as a line of a trace.
func (m *Match) Playthrough(agent string, episode int64) *eval.Playthrough {
	return &eval.Playthrough{
		Agent: agent, Game: m.Game.Spec().ID, Episode: episode, Deal: m.Game.Spec().FormatStart(m.Game, m.Deal),
		Moves: m.Moves(), Actions: m.actions(), Won: m.Status() == env.Won, EndReason: m.Status().String(),
	}
}
