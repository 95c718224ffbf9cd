package lines

import (
	"fmt"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/klondike"
)

// Speller stands between a game that passes Check and its lines: it reads a
// view as a Position, and spells that position's lines as actions.
type Speller struct {
	rules    klondike.Rules
	root     klondike.View
	position Position

	// Scratch space.
	table klondike.Table
	state env.State
	view  klondike.View
	moves []Move
	legal []env.Action
}

// NewSpeller returns one for a single goroutine.
func NewSpeller(game env.Game) *Speller {
	return &Speller{rules: game.(*klondike.Game).Rules(), state: game.NewState()}
}

// Read returns a view's position, which lasts until the next call.
func (s *Speller) Read(view env.View) *Position {
	s.root = *view.(*klondike.View)
	s.root.Table(&s.table)
	s.position.Read(&s.table, s.rules)
	return &s.position
}

// Line appends the actions of the i-th line that was listed from that position.
func (s *Speller) Line(dst []env.Action, lister *Lister, i int) []env.Action {
	s.root.SampleInto(s.state, &env.Rand{}) // any table will do, as a line ends when a card is seen
	s.moves = lister.Moves(s.moves[:0], i)
	for _, move := range s.moves {
		s.look()
		action := s.action(move)
		_, _ = s.state.Apply(action) // it is legal
		dst = append(dst, action)
	}
	return dst
}

// PlayOut appends actions for a position with no line: they send home what they
// can, until the game ends. They stop at a card that a listing was too narrow to reach.
func (s *Speller) PlayOut(dst []env.Action) []env.Action {
	s.root.SampleInto(s.state, &env.Rand{})
	for s.state.Status() == env.Playing {
		s.look()
		action := s.legal[max(slices.IndexFunc(s.legal, func(a env.Action) bool { return s.view.Move(a).To == klondike.Foundation }), 0)]
		if dst = append(dst, action); s.view.Move(action).Turns {
			break
		}
		_, _ = s.state.Apply(action) // it is legal
	}
	return dst
}

func (s *Speller) look() {
	s.state.ViewInto(&s.view)
	s.legal = s.view.Legal(s.legal[:0])
}

// action returns the legal action that makes a move.
func (s *Speller) action(m Move) env.Action {
	card := klondike.Card(m.Card)
	if direct := klondike.MoveAction(card, klondike.Foundation); m.Home && slices.Contains(s.legal, direct) {
		return direct
	}
	for _, action := range s.legal {
		does := s.view.Move(action)
		freesIt := does.Frees && cardset.Parents(cardset.Of(uint8(does.Card)))&cardset.Of(m.Card) != 0
		if m.Home && freesIt || !m.Home && does.Card == card && does.To != klondike.Foundation {
			return action
		}
	}
	panic(fmt.Sprintf("lines: no action moves %v", card))
}
