package klondike

import (
	"github.com/patience-rl/patience/env/internal/cardset"
)

// Where a card is, in terms that hold for any suit and pile.
const (
	nowhere = iota // past the king or below the ace
	isUnseen
	isHome
	inReach
	outOfReach
	isTop
	aloneCovering
	aloneOnTable
	baseCovering
	baseOnTable
	withinRun
	nextFaceDown // known only under view=open
	deepFaceDown
	whereaboutsCount
)

// whereabouts is indexed by card + margin, so that cards two ranks off either
// end of the pack are nowhere.
type whereabouts [packSize + 2*margin]uint8

const margin = 2 * oneRank

func (w *whereabouts) of(card int) int { return int(w[card+margin]) }

func (w *whereabouts) set(cards uint64, class uint8) {
	for ; cards != 0; cards &= cards - 1 {
		w[cardset.Lowest(cards)+margin] = class
	}
}

func (w *whereabouts) fill(v *View) {
	onTable := v.bases &^ v.covering
	w.set(v.unseenCards(), isUnseen)
	w.set(v.home, isHome)
	w.set(v.reach, inReach)
	w.set(v.talon&^v.reach, outOfReach)
	w.set(v.tops&^v.bases, isTop)
	w.set(v.tops&v.covering, aloneCovering)
	w.set(v.tops&onTable, aloneOnTable)
	w.set(v.covering&^v.tops, baseCovering)
	w.set(onTable&^v.tops, baseOnTable)
	w.set(v.faceUp&^v.tops&^v.bases, withinRun)
	if !v.mode.has(openView) {
		return
	}
	for pile := range uint8(Piles) {
		for depth, card := range v.buried[pileStart(pile):][:v.down[pile]] {
			w[card+margin] = deepFaceDown
			if uint8(depth)+1 == v.down[pile] {
				w[card+margin] = nextFaceDown
			}
		}
	}
}

// A change of suit is the bits that it flips in a card's number.
const (
	ownSuit      = 0
	oppositeSuit = 1 // one suit of the other colour
	secondSuit   = 2 // the other suit of that colour
	twinSuit     = 3
)

// relative returns the card that is so many ranks higher, after a change of suit.
func relative(card, ranks, suit int) int { return (card ^ suit) + ranks*oneRank }

func (w *whereabouts) twin(card int) int { return w.of(relative(card, 0, twinSuit)) }

// inSuit is for the card of the same suit that is so many ranks higher.
func (w *whereabouts) inSuit(card, ranks int) int { return w.of(relative(card, ranks, ownSuit)) }

// parents is for the two cards that a card can lie on in a pile.
func (w *whereabouts) parents(card int) (int, int) {
	return w.of(relative(card, 1, oppositeSuit)), w.of(relative(card, 1, secondSuit))
}

// children is for the two cards that can lie on a card.
func (w *whereabouts) children(card int) (int, int) {
	return w.of(relative(card, -1, oppositeSuit)), w.of(relative(card, -1, secondSuit))
}

func (w *whereabouts) grandchildren(card int) (int, int) {
	return w.of(relative(card, -2, ownSuit)), w.of(relative(card, -2, twinSuit))
}

// homeDistance counts the cards that must go to a card's foundation before it.
func (b *board) homeDistance(card uint8) int {
	return cardset.Count(cardset.SuitOf(card) & cardset.Below(card) &^ b.home)
}

const (
	talonUses     = 8
	talonAccesses = 5
)

// links returns the cards that would take a covering run, then those that
// would take one of these from the talon, and those one step further.
func (b *board) links() (first, second, third uint64) {
	first = cardset.Parents(b.covering)
	second = cardset.Parents(first & b.talon)
	return first, second, cardset.Parents(second & b.talon)
}

// uses sorts cards by what they are good for. A card may have several uses.
func (b *board) uses() [talonUses]uint64 {
	first, second, third := b.links()
	fit, next := b.fitting(), cardset.NextHome(b.home)
	return [talonUses]uint64{
		fit & first,
		fit & (second | third),
		fit &^ (first | second | third),
		next,
		next << oneRank,
		first &^ fit,
		second &^ fit,
		cardset.Kings,
	}
}

// accesses sorts the talon's cards by how hard they are to bring to the top.
func (b *board) accesses() (sets [talonAccesses]uint64) {
	switch {
	case !b.mode.has(freeStock):
		for i, card := range b.stock[:b.waste] {
			sets[min(int(b.waste)-1-i, 3)] |= cardset.Of(card)
		}
		sets[4] = b.talon &^ (sets[0] | sets[1] | sets[2] | sets[3])
	case b.mode.has(drawThree):
		// Playing a card moves each later one a place forward, which brings
		// the first of each three into reach.
		var early uint64
		for _, card := range b.stock[:b.size] {
			early |= cardset.Of(card)
			if (b.toHome|b.toPile)&cardset.Of(card) != 0 {
				break
			}
		}
		lasting, oneAway := b.thirdsAfterRedeal()&b.talon, b.everyThird(0)&b.talon&^b.reach
		sets = [talonAccesses]uint64{lasting, b.reach &^ lasting, oneAway &^ early, oneAway & early, b.talon &^ b.reach &^ oneAway}
	default:
		sets[0] = b.talon
	}
	return sets
}
