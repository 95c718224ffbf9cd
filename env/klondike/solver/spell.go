package solver

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// speller plays a search's moves on real piles, and writes down the actions.
type speller struct {
	search *search
	// byHand asks for hand moves, not progress actions; draws asks for draws and redeals.
	byHand, draws bool

	piles   [piles][]uint8
	stock   []uint8 // the waste, then the stock
	drawn   int
	home    set
	actions []env.Action
}

func (h *speller) load(t *klondike.Table, s *search, byHand, draws bool) {
	h.search, h.byHand, h.draws, h.actions = s, byHand, draws, h.actions[:0]
	for i, pile := range t.Piles {
		h.piles[i] = appendCards(appendCards(h.piles[i][:0], pile.Down), pile.Up)
	}
	h.stock, h.drawn = appendCards(appendCards(h.stock[:0], t.Waste), t.Stock), len(t.Waste)
	h.home = homeOf(t)
}

func appendCards(dst []uint8, cards []klondike.Card) []uint8 {
	for _, card := range cards {
		dst = append(dst, fromGame(uint8(card)))
	}
	return dst
}

func (h *speller) write(card uint8, to int) {
	h.actions = append(h.actions, klondike.MoveAction(klondike.Card(toGame(card)), to))
}

// settle makes the moves that search.settle leaves out of a line.
func (h *speller) settle() {
	for again := true; again; {
		again = false
		for _, pile := range h.piles {
			if n := len(pile); n > 0 && (h.home.next() & safe(h.home, h.search.canReturn)).has(pile[n-1]) {
				h.play(toHome | move(pile[n-1]))
				again = true
			}
		}
	}
}

func (h *speller) play(m move) {
	card := m.card()
	if m.kind() != toHome {
		parents := only(card).parents()
		if h.search.wholeRuns {
			parents = h.parentAfterCrossing(m)
		}
		h.toPile(card, parents)
		return
	}
	var alone [1]uint8
	cards := h.peek(card, &alone)
	if len(cards) > 1 {
		h.toPile(cards[1], only(card).twins())
	}
	h.lift(card)
	h.home |= only(card)
	// As a progress action, shifting a run sends the card under it home too.
	if len(cards) == 1 || h.byHand {
		h.write(card, klondike.Foundation)
	}
}

// toPile moves a card, with any on it, to the leftmost pile that ends in one
// of the parents, or for a king to the leftmost that is empty.
func (h *speller) toPile(card uint8, parents set) {
	to := slices.IndexFunc(h.piles[:], func(pile []uint8) bool {
		if len(pile) == 0 {
			return kings.has(card)
		}
		return parents.has(pile[len(pile)-1])
	})
	var alone [1]uint8
	cards := h.peek(card, &alone)
	h.lift(card)
	h.piles[to] = append(h.piles[to], cards...)
	h.write(card, to)
}

// peek returns a card and those on it.
func (h *speller) peek(card uint8, alone *[1]uint8) []uint8 {
	for _, pile := range h.piles {
		if at := slices.Index(pile, card); at >= 0 {
			return pile[at:]
		}
	}
	alone[0] = card
	return alone[:]
}

// lift takes a card, with any on it, from wherever it is.
func (h *speller) lift(card uint8) {
	h.home &^= only(card)
	for i, pile := range h.piles {
		if at := slices.Index(pile, card); at >= 0 {
			h.piles[i] = pile[:at]
		}
	}
	at := slices.Index(h.stock, card)
	if at < 0 {
		return
	}
	for h.draws && h.drawn != at+1 {
		if h.drawn == len(h.stock) {
			h.drawn = 0
			h.actions = append(h.actions, klondike.Redeal)
		} else {
			h.drawn = min(h.drawn+int(h.search.draw), len(h.stock))
			h.actions = append(h.actions, klondike.Draw)
		}
	}
	h.stock, h.drawn = slices.Delete(h.stock, at, at+1), at
}
