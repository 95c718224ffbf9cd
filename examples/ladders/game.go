// Package ladders is the worked example of docs/extending.md: a third game,
// written against the public packages alone. Start at game.go; layout.go lets people
// look at it, and afterstate.go lets a value network play it.
//
// Eight cards are turned one at a time. Each goes on one of three piles, which
// must ascend. The game is won when all are placed, and lost when one fits nowhere.
package ladders

import (
	"errors"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/env"
)

const (
	cards = 8
	piles = 3
)

// Game is the rules of ladders.
type Game struct{}

func (Game) NewState() env.State { return &state{} }
func (Game) NewView() env.View   { return &view{} }

func (Game) Spec() env.Spec {
	return env.Spec{
		ID: "ladders-v1", Name: "ladders", Encoding: "ladders-observation-v1", ActionSet: "ladders-v1",
		ObservationShape: []int{1 + piles + cards},
		Fields: []env.Field{
			{Name: "turned", Offset: 0, Length: 1, Max: cards, Meaning: "the card to place, or 0 after the last"},
			{Name: "tops", Offset: 1, Length: piles, Max: cards, Meaning: "each pile's top card, or 0"},
			{Name: "unseen", Offset: 1 + piles, Length: cards, Max: 1, Meaning: "1 for each card in the stock"},
		},
		Actions:      piles,
		ActionRanges: []env.ActionRange{{First: 0, Last: piles - 1, Meaning: "put the turned card on that pile"}},
		Cards:        []string{"1", "2", "3", "4", "5", "6", "7", "8"},
		CardsToPlace: cards,
	}
}

// view is what the player knows. It has no room for the stock's order.
type view struct {
	turned uint8
	tops   [piles]uint8
	unseen [cards]uint8
}

func (v *view) Legal(dst []env.Action) []env.Action {
	for pile, top := range v.tops {
		if top < v.turned {
			dst = append(dst, env.Action(pile))
		}
	}
	return dst
}

func (v *view) Encode(dst []uint8) {
	dst[0] = v.turned
	copy(dst[1:], v.tops[:])
	copy(dst[1+piles:], v.unseen[:])
}

func (v *view) SampleInto(dst env.State, rng *env.Rand) {
	s := dst.(*state)
	*s = state{view: *v}
	for i, unseen := range v.unseen {
		if unseen == 1 {
			s.stock[s.left] = uint8(i + 1)
			s.left++
		}
	}
	rng.Shuffle(s.stock[:s.left])
}

// state is the view and the stock, whose next card is stock[left-1].
type state struct {
	view
	stock [cards]uint8
	left  uint8
}

func (s *state) Reset(deal env.Deal) error {
	if err := deal.Check(cards); err != nil {
		return err
	}
	*s = state{left: cards}
	for i, card := range deal {
		s.stock[cards-1-i], s.unseen[card] = card+1, 1
	}
	s.turn()
	return nil
}

func (s *state) turn() {
	s.turned = 0
	if s.left > 0 {
		s.left--
		s.turned = s.stock[s.left]
		s.unseen[s.turned-1] = 0
	}
}

func (s *state) Apply(action env.Action) (reward float64, err error) {
	if action >= piles || s.tops[action] >= s.turned {
		return 0, fmt.Errorf("%w %d", env.ErrIllegalAction, action)
	}
	s.tops[action] = s.turned
	s.turn()
	if s.Status() == env.Won {
		return 1, nil
	}
	return 0, nil
}

func (s *state) Status() env.Status {
	switch {
	case s.turned == 0:
		return env.Won
	case s.turned < slices.Min(s.tops[:]):
		return env.Stuck
	}
	return env.Playing
}

func (s *state) Placed() int { return cards - int(s.left+min(s.turned, 1)) }

func (s *state) AppendMoves(dst []byte, action env.Action) []byte {
	return fmt.Appendf(dst, "pile-%d", action+1)
}

func (s *state) ViewInto(dst env.View)  { *dst.(*view) = s.view }
func (s *state) CopyFrom(src env.State) { *s = *src.(*state) }

// MarshalBinary saves the turned card, the tops, and what is left of the stock.
func (s *state) MarshalBinary() ([]byte, error) {
	return slices.Concat([]byte{s.turned}, s.tops[:], s.stock[:s.left]), nil
}

func (s *state) UnmarshalBinary(data []byte) error {
	if len(data) < 1+piles || len(data) > piles+cards || slices.Max(data) > cards || slices.Contains(data[1+piles:], 0) {
		return errors.New("not a saved game of ladders")
	}
	*s = state{view: view{turned: data[0], tops: [piles]uint8(data[1:])}}
	s.left = uint8(copy(s.stock[:], data[1+piles:]))
	for _, card := range s.stock[:s.left] {
		s.unseen[card-1] = 1
	}
	return nil
}
