package klondike

import (
	"math/bits"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// board is the part of the table that the player can see, and the moves on it.
// Sets of cards are bits (package cardset). A run needs no order of its own,
// as its ranks give one.
type board struct {
	up [Piles + 1]uint64 // each pile's face-up cards; the spare entry saves bounds checks
	// wants has a byte for each pile: the class of the cards that can go on it.
	wants uint64

	home     uint64 // on the foundations
	faceUp   uint64 // face up in a pile
	tops     uint64 // last card of a pile
	bases    uint64 // first face-up card of a pile
	covering uint64 // bases that lie on a face-down card
	talon    uint64 // known to be in the stock or the waste
	reach    uint64 // talon cards that one action can play, if they fit

	toHome, toPile uint64     // cards with a legal action of that kind
	other          env.Action // Draw, Redeal or Resign if one is legal, else 0

	// stock holds the waste from the bottom, then the stock in the order drawn.
	// Its last `unseen` cards, and the entries past `size`, are Unknown.
	stock               [stockRoom]uint8
	size, waste, unseen uint8
	redeals             uint8
	down                [Piles + 1]uint8
	mode                mode
	status              env.Status
}

const (
	endlessRedeals = 255
	// stockRoom lets everyThird read on from any place without a bounds test.
	stockRoom = 2 * stockSize

	eachByte   = 0x0101010101010101
	pileFlags  = 0x0080808080808080 // the top bit of each pile's byte
	kingClass  = 24
	wantsEmpty = 0x7f
)

// classOf is the same for cards that fit the same piles: twins, and all kings.
var classOf = func() (table [64]uint8) {
	for card := range uint8(len(table)) {
		table[card] = min(uint8(2*Card(card).Rank()+inputs.Flag(Card(card).Red())), kingClass)
	}
	return table
}()

// classWanted gives the class that goes on each top card.
var classWanted = func() (table [65]uint8) {
	for top := range table {
		table[top] = wantsEmpty
		if top >= oneRank && top < packSize {
			const otherColour = 1
			table[top] = classOf[top-oneRank] ^ otherColour
		}
	}
	return table
}()

// pilesWanting returns the pileFlags of the piles that take cards of a class.
func (b *board) pilesWanting(class uint8) uint64 {
	return bytesEqual(b.wants, class) & pileFlags
}

// bytesEqual has the top bit set of each byte of word that equals value. All
// must be below 128.
func bytesEqual(word uint64, value uint8) uint64 {
	return ^((word ^ uint64(value)*eachByte) + 0x7f*eachByte) & (0x80 * eachByte)
}

// pileOf returns the pile in which card lies face up.
func (b *board) pileOf(card uint8) uint8 { return pileHolding(&b.up, card) }

// pileHolding works out each binary digit of the pile's number at once.
func pileHolding(up *[Piles + 1]uint64, card uint8) uint8 {
	card &= 63
	return uint8((up[1]|up[3]|up[5])>>card&1 | (up[2]|up[3]|up[6])>>card&1<<1 | (up[4]|up[5]|up[6])>>card&1<<2)
}

// setPile replaces a pile's face-up cards. With none on a face-down card the
// pile takes nothing, until the State turns that card.
func (b *board) setPile(pile uint8, cards uint64) {
	pile &= 7
	old := b.up[pile]
	base := cards & cardset.Of(cardset.Highest(cards|1))
	wanted, covering := classWanted[cardset.Lowest(cards)], base
	if b.down[pile] == 0 {
		covering = 0
	}
	if cards|uint64(b.down[pile]) == 0 {
		wanted = kingClass
	}
	b.up[pile] = cards
	b.faceUp = b.faceUp&^old | cards
	b.tops = b.tops&^old | cardset.LowestOnly(cards)
	b.bases = b.bases&^old | base
	b.covering = b.covering&^old | covering
	b.wants = b.wants&^(0xff<<(8*pile)) | uint64(wanted)<<(8*pile)
}

// splitsRun reports whether a move is the progress action that takes part of
// a run away and sends the card under it to its foundation.
func (b *board) splitsRun(card, to uint8) bool {
	return to != Foundation && b.faceUp&^b.bases&cardset.Of(card) != 0 && !b.mode.has(atomic)
}

// under returns the face-up card that card lies on.
func (b *board) under(card uint8) uint8 {
	return cardset.Lowest(b.up[b.pileOf(card)&7] &^ cardset.UpTo(card))
}

// move plays a legal card action, short of turning a card or finding the next
// actions. It returns the pile whose face-down card it uncovered, or Piles.
func (b *board) move(action env.Action) (uncovered uint8) {
	card, to := splitAction(action)
	moved := cardset.Of(card)
	uncovered = Piles
	if b.needsCrossing(card, to) {
		b.cross(b.crossing(card, to))
	}
	switch {
	case b.talon&moved != 0:
		b.takeFromTalon(card)
	case b.home&moved != 0:
		b.home ^= moved
	default:
		from := b.pileOf(card) & 7
		moved = b.up[from] & cardset.UpTo(card)
		rest := b.up[from] ^ moved
		if to != Foundation && !b.mode.has(atomic) {
			freed := cardset.LowestOnly(rest)
			b.home |= freed
			rest ^= freed
		}
		b.setPile(from, rest)
		if rest == 0 && b.down[from] > 0 {
			uncovered = from
		}
	}
	if to == Foundation {
		b.home |= moved
	} else {
		b.setPile(to, b.up[to]|moved)
	}
	return uncovered
}

// Placed counts the cards on the foundations.
func (b *board) Placed() int { return cardset.Count(b.home) }

func (b *board) faceDownCount() int {
	d := &b.down
	return int(d[1] + d[2] + d[3] + d[4] + d[5] + d[6])
}

// flagOf returns the place of a destination's flag: the top bit of its byte.
func flagOf(destination uint8) uint8 { return 8*destination + 7 }

// lowestPile returns the first destination whose flag is set.
func lowestPile(flags uint64) uint8 { return uint8(bits.TrailingZeros64(flags) >> 3) }

// withoutLowest clears the flag of that destination.
func withoutLowest(flags uint64) uint64 { return flags & (flags - 1) }
