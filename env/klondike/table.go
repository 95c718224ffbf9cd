package klondike

import (
	"errors"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/internal/usage"
)

// Table is a position in plain form. Methods that fill one reuse its slices.
type Table struct {
	Piles [Piles]Pile
	// Stock is in the order drawn, and the last card of Waste is its top.
	Stock, Waste []Card
	// UnseenStock counts the cards at the end of Stock that the player has not seen.
	UnseenStock int
	// Foundations counts the cards placed of each suit.
	Foundations [4]int
	// RedealsLeft may be Unlimited.
	RedealsLeft int
}

// Pile holds its face-down and face-up cards, each from the bottom.
type Pile struct{ Down, Up []Card }

// Table fills t, with Unknown for each card that the player has not seen.
func (v *View) Table(t *Table) {
	if v.mode.has(openView) {
		v.table(t, v.buried[:])
	} else {
		v.table(t, unknownStock[:])
	}
}

// Table fills t with every card.
func (s *State) Table(t *Table) {
	s.table(t, s.deal[:])
	t.Stock = appendCards(t.Stock[:len(t.Stock)-t.UnseenStock], s.deal[packSize-s.unseen:])
}

func (b *board) table(t *Table, deal []uint8) {
	for i := range uint8(Piles) {
		pile := &t.Piles[i]
		pile.Down, pile.Up = appendCards(pile.Down[:0], deal[pileStart(i):][:b.down[i]]), pile.Up[:0]
		for run := b.up[i]; run != 0; run &^= cardset.Of(cardset.Highest(run)) {
			pile.Up = append(pile.Up, Card(cardset.Highest(run)))
		}
	}
	t.Waste, t.Stock = appendCards(t.Waste[:0], b.stock[:b.waste]), appendCards(t.Stock[:0], b.stock[b.waste:b.size])
	for suit := range t.Foundations {
		t.Foundations[suit] = cardset.Count(b.home & cardset.SuitOf(uint8(suit)))
	}
	t.UnseenStock = int(b.unseen)
	t.RedealsLeft = int(b.redeals)
	if b.redeals == endlessRedeals {
		t.RedealsLeft = Unlimited
	}
}

func appendCards[To, From ~uint8](dst []To, cards []From) []To {
	for _, card := range cards {
		dst = append(dst, To(card))
	}
	return dst
}

// SetTable puts the state in a position, which may come from a game with the
// other action set. A table that breaks the rules is an error and changes nothing.
func (s *State) SetTable(t *Table) error {
	if err := t.check(s.game.rules.redeals()); err != nil {
		return usage.Errorf("not a Klondike table: %w", err)
	}
	size := uint8(len(t.Waste) + len(t.Stock))
	s.board = board{mode: s.mode, stock: unknownStock, size: size, unseen: size, waste: uint8(len(t.Waste)), redeals: uint8(t.RedealsLeft)}
	s.deal, s.steps = [packSize]uint8{}, 0
	appendCards(appendCards(s.deal[packSize-size:][:0], t.Waste), t.Stock)
	for i, pile := range t.Piles {
		appendCards(s.deal[pileStart(uint8(i)):][:0], pile.Down)
		s.down[i] = uint8(len(pile.Down))
		s.setPile(uint8(i), setOf(pile.Up))
	}
	s.home = t.home()
	if s.mode.has(freeStock | openView) {
		s.showStock(size)
	} else {
		s.showStock(size - uint8(t.UnseenStock))
	}
	s.settle()
	return nil
}

func setOf(cards []Card) (set uint64) {
	for _, card := range cards {
		set |= cardset.Of(uint8(card))
	}
	return set
}

func (t *Table) home() (set uint64) {
	for suit, count := range t.Foundations {
		set |= cardset.Clubs << suit & (1<<(4*count) - 1)
	}
	return set
}

func (t *Table) check(redealsAtStart uint8) error {
	switch endless := redealsAtStart == endlessRedeals; {
	case slices.Min(t.Foundations[:]) < 0 || slices.Max(t.Foundations[:]) > 13:
		return errors.New("a foundation holds 0 to 13 cards")
	case len(t.Stock)+len(t.Waste) > stockSize || t.UnseenStock < 0 || t.UnseenStock > len(t.Stock):
		return errors.New("the stock and waste hold at most 24 cards, and only the stock's can be unseen")
	case endless != (t.RedealsLeft == Unlimited) || t.RedealsLeft < Unlimited || t.RedealsLeft > int(redealsAtStart):
		return fmt.Errorf("%d redeals left do not fit the game's passes", t.RedealsLeft)
	}
	all := slices.Concat(t.Stock, t.Waste)
	for i, pile := range t.Piles {
		if err := pile.check(i); err != nil {
			return err
		}
		all = append(append(all, pile.Down...), pile.Up...)
	}
	for home := t.home(); home != 0; home &= home - 1 {
		all = append(all, Card(cardset.Lowest(home)))
	}
	if env.Deal(appendCards([]uint8{}, all)).Check(packSize) != nil {
		return errors.New("want each of the 52 cards once")
	}
	return nil
}

// check returns an error unless the rules can bring the i-th pile to this.
func (p Pile) check(i int) error {
	if len(p.Down) > i {
		return fmt.Errorf("pile %d was dealt %d face-down cards, and cannot have %d", i+1, i, len(p.Down))
	}
	if len(p.Down) > 0 && len(p.Up) == 0 {
		return fmt.Errorf("the top card of pile %d is face down, but an uncovered card turns at once", i+1)
	}
	for k := 1; k < len(p.Up); k++ {
		if cardset.Children(setOf(p.Up[k-1:k]))&setOf(p.Up[k:k+1]) == 0 {
			return fmt.Errorf("in pile %d, %v cannot lie on %v; write a face-down card in brackets", i+1, p.Up[k], p.Up[k-1])
		}
	}
	return nil
}
