// Package cardset holds sets of playing cards as bits of a word. Card
// 4*rank+suit is that bit, with the ace as rank 0 and the suits in the order
// clubs, diamonds, hearts, spades.
//
// Two idioms recur in the games. A loop over a set takes its [Lowest] card, and
// drops it with set &= set - 1. And card&63 changes no card's number: it only
// spares the compiler a test of a shift's count or of an index.
package cardset

import "math/bits"

// Sets of the standard pack.
const (
	All   uint64 = 1<<52 - 1
	Aces  uint64 = 0xf
	Kings uint64 = 0xf << 48
	Clubs uint64 = 0x1111111111111
)

// Of returns the set of one card.
func Of(card uint8) uint64 { return 1 << (card & 63) }

// Bit returns 1 if a card is in a set, and otherwise 0.
func Bit(set uint64, card uint8) uint64 { return set >> (card & 63) & 1 }

// AllIfIn returns a word of ones if a card is in a set, and otherwise of zeros.
// Masking with it takes the place of a branch.
func AllIfIn(set uint64, card uint8) uint64 { return -Bit(set, card) }

// Lowest returns the lowest card of a set, which is the top of a run, or 64.
func Lowest(set uint64) uint8 { return uint8(bits.TrailingZeros64(set)) }

// LowestOnly returns the set of the lowest card of a set, which may be empty.
func LowestOnly(set uint64) uint64 { return set & -set }

// Highest returns the highest card of a set, which is the base of a run.
func Highest(set uint64) uint8 { return uint8(bits.Len64(set) - 1) }

// Count returns the number of cards in a set.
func Count(set uint64) int { return bits.OnesCount64(set) }

// UpTo returns a card and all that are numbered lower.
func UpTo(card uint8) uint64 { return Of(card)<<1 - 1 }

// Below returns the cards that are numbered lower than a card.
func Below(card uint8) uint64 { return Of(card) - 1 }

// SuitOf returns all cards of a card's suit.
func SuitOf(card uint8) uint64 { return Clubs << (card & 3) }

// Twins swaps each card for the other of its rank and colour.
func Twins(set uint64) uint64 {
	return set&Clubs<<3 | set>>3&Clubs | set&(Clubs<<1)<<1 | set>>1&(Clubs<<1)
}

// opposites returns the cards of the same ranks and the other colour.
func opposites(set uint64) uint64 {
	return (set|set>>3)&Clubs*6 | (set>>1|set>>2)&Clubs*9
}

// Children returns the cards that can go on a card of the set in a pile.
func Children(set uint64) uint64 { return opposites(set >> 4) }

// Parents returns the cards that a card of the set can go on in a pile.
func Parents(set uint64) uint64 { return opposites(set << 4) }

// NextHome returns the cards that the foundations take next.
func NextHome(home uint64) uint64 { return (home<<4 | Aces) &^ home & All }

// HomeTops returns the top card of each foundation.
func HomeTops(home uint64) uint64 { return home &^ (home >> 4) }

var spread = func() (table [256]uint64) {
	for b := range table {
		for bit := range 8 {
			table[b] |= uint64(b>>bit&1) << (8 * bit)
		}
	}
	return table
}()

// Spread turns the low eight bits of a set into eight bytes of 0 or 1.
func Spread(set uint64) uint64 { return spread[uint8(set)] }

// Append appends a set's cards in ascending order.
func Append(dst []uint8, set uint64) []uint8 {
	for ; set != 0; set &= set - 1 {
		dst = append(dst, Lowest(set))
	}
	return dst
}

// Hash mixes all the bits of a word, so that sums of hashes make good keys.
func Hash(word uint64) uint64 {
	high, low := bits.Mul64(word^0xa0761d6478bd642f, bits.RotateLeft64(word, 29)^0xe7037ed1a0b428db)
	return high ^ low
}
