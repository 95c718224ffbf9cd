package klondike

import (
	"github.com/patience-rl/patience/env/internal/cardset"
)

// Where runs cannot be split, it matters which of two twins a card lies on. A
// top card can cross from one to the other, but also back, so that is no
// progress action. Instead it may begin one that shuts the way back: a card
// then goes on it, or takes its place.

// crossers returns the top cards that lie on one twin while the other is free.
func (b *board) crossers() uint64 {
	if b.mode.has(anyRuns | atomic) {
		return 0
	}
	return b.tops &^ b.bases & cardset.Children(b.tops)
}

// crossingDestinations returns the pileFlags of the piles that card can go to
// only after a crossing.
func (b *board) crossingDestinations(card uint8) (piles uint64) {
	movers, crossers := cardset.Of(card)&b.toPile&(b.talon|b.bases), b.crossers()
	if twin := cardset.Twins(movers) & crossers; twin != 0 {
		piles = 1 << flagOf(b.pileOf(cardset.Lowest(twin)))
	}
	if parent := cardset.Parents(movers) & crossers; parent != 0 {
		piles |= b.pilesWanting(classOf[cardset.Lowest(parent)&63])
	}
	return piles
}

// needsCrossing reports whether a legal action begins with one.
func (b *board) needsCrossing(card, to uint8) bool {
	return !b.mode.has(anyRuns) && to != Foundation && uint8(b.wants>>(8*to)) != classOf[card&63]
}

// crossing returns the card that crosses for such an action, and its new pile.
func (b *board) crossing(card, to uint8) (crosser, onto uint8) {
	if twin := cardset.Twins(cardset.Of(card)) & b.up[to&7]; twin != 0 {
		return cardset.Lowest(twin), lowestPile(b.pilesWanting(classOf[card&63]))
	}
	return cardset.Lowest(cardset.Parents(cardset.Of(card)) & b.crossers()), to
}

func (b *board) cross(crosser, onto uint8) {
	from := b.pileOf(crosser) & 7
	b.setPile(from, b.up[from]^cardset.Of(crosser))
	b.setPile(onto, b.up[onto&7]|cardset.Of(crosser))
}
