package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// State is a whole Metro Solo table. It implements env.State.
type State struct {
	board
	cards row
}

// Reset lays out a deal: four cards start the Stacking Piles, and the rest
// are the stock in the order drawn. It also takes a position.
func (s *State) Reset(deal env.Deal) error {
	if len(deal) == positionLength {
		return s.resetToPosition(deal)
	}
	if err := deal.Check(PackSize); err != nil {
		return err
	}
	s.cards = row(deal[Piles:])
	s.board = board{game: s.game, tops: [Piles]uint8(deal), seen: unknownRow, stock: stockSize}
	s.stacked = setOf(s.tops[:])
	if s.game.rules.Open {
		s.seen = s.cards
	}
	s.settle()
	return nil
}

// Apply takes an action. An illegal one is an error and changes nothing.
func (s *State) Apply(action env.Action) (float64, error) {
	if !s.isLegal(action) {
		return 0, usage.Errorf("%w %d; the legal ones are %v", env.ErrIllegalAction, action, s.Legal(nil))
	}
	if action == Draw {
		s.cards.draw(s.playing, s.stock)
		s.draw()
		s.settle()
		return 0, nil
	}
	s.place(s.cards[s.playing-1], action)
	s.settle()
	return s.rewardOfPlacing(), nil
}

// settle turns the top card, and finds the legal actions.
func (s *State) settle() {
	card := uint8(Unknown)
	if s.playing > 0 {
		card = s.cards[s.playing-1]
		s.turn(card)
	}
	s.findActions(card)
}

// Status says whether the episode goes on, or how it ended.
func (s *State) Status() env.Status { return s.status }

// ViewInto overwrites dst, a *View, with what the player knows.
func (s *State) ViewInto(dst env.View) { dst.(*View).board = s.board }

// CopyFrom makes s a copy of src, a *State.
func (s *State) CopyFrom(src env.State) { *s = *src.(*State) }
