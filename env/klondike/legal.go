package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// fitting returns the cards that some pile would take.
func (b *board) fitting() uint64 {
	cards := cardset.Children(b.tops)
	if b.pilesWanting(kingClass) != 0 {
		cards |= cardset.Kings
	}
	return cards
}

// findActions works out the legal actions, other than Resign.
func (b *board) findActions() {
	next := cardset.NextHome(b.home)
	liftable := b.faceUp
	if !b.mode.has(anyRuns) {
		liftable = b.tops | b.bases
	}
	if b.mode.has(atomic) {
		if b.mode.has(mayReturn) {
			liftable |= cardset.HomeTops(b.home)
		}
	} else {
		// A card within a run that fits a top lies on that top's twin. So if
		// one of its parents is covered and due home, it is the one under it.
		freeing := cardset.Children(next&b.faceUp&^b.tops) &^ b.bases
		liftable &= b.covering | b.bases&^cardset.Kings | freeing
	}
	b.toHome = next & (b.tops | b.reach)
	b.toPile = b.fitting() & (liftable | b.reach)

	b.other = 0
	switch {
	case b.mode.has(freeStock):
	case b.waste < b.size:
		b.other = Draw
	case b.size > 0 && b.redeals > 0:
		b.other = Redeal
	}
}

// destinations has flagOf(d) set if card can go to destination d. It spells out
// its bit operations, as calls would keep it from being inlined in Legal.
func (b *board) destinations(card uint8) uint64 {
	card &= 63
	// The mask is all ones if the card may go to a pile, and otherwise 0.
	piles := b.pilesWanting(classOf[card]) & -(b.toPile >> card & 1)
	// Empty piles are all alike, so progress actions use the leftmost.
	if card >= firstKing && !b.mode.has(atomic) {
		piles &= -piles
	}
	const foundationFlag = 8*Foundation + 7
	return piles | b.toHome>>card<<foundationFlag
}

func (b *board) isLegal(action env.Action) bool {
	if action >= Draw {
		return action == b.other
	}
	card, to := splitAction(action)
	return b.destinations(card)>>flagOf(to)&1 != 0 || b.crossingDestinations(card)>>flagOf(to)&1 != 0
}

// Legal appends the legal actions in ascending order.
func (b *board) Legal(dst []env.Action) []env.Action {
	mayCross := b.crossers() != 0
	for cards := b.toHome | b.toPile; cards != 0; cards &= cards - 1 {
		card := cardset.Lowest(cards)
		places := b.destinations(card)
		if mayCross {
			places |= b.crossingDestinations(card)
		}
		for ; places != 0; places = withoutLowest(places) {
			dst = append(dst, MoveAction(Card(card), int(lowestPile(places))))
		}
	}
	if b.other != 0 {
		dst = append(dst, b.other)
	}
	return dst
}

// end closes the episode, after which no action is legal.
func (b *board) end(status env.Status) {
	b.status, b.toHome, b.toPile, b.other = status, 0, 0, 0
}

// isOpening reports whether the table stands as it was dealt.
func (b *board) isOpening() bool {
	return b.size == stockSize && b.waste == 0 && b.up[0] != 0 && b.home == 0 && b.faceDownCount() == faceDown
}
