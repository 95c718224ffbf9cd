package solver

import "math/bits"

// set is a set of cards. Each suit has a lane of 16 bits, ace lowest, in the
// order clubs, diamonds, spades, hearts. Neighbouring lanes differ in colour,
// so every relation between cards is a rotation, and a carry runs up a suit.
type set uint64

const (
	aces  set = 0x0001_0001_0001_0001
	kings     = aces << 12
	pack      = aces * 0x1fff
)

// fromGame returns the bit of a card that is numbered 4*rank+suit.
func fromGame(card uint8) uint8 { return (card&3^card>>1&1)<<4 | card>>2 }

// toGame is the inverse of fromGame.
func toGame(card uint8) uint8 { return card&15<<2 | (card>>4 ^ card>>5) }

// rankOf returns 0 for an ace, up to 12 for a king.
func rankOf(card uint8) int32 { return int32(card & 15) }

// twinOf returns the other card of the same rank and colour.
func twinOf(card uint8) uint8 { return card ^ 32 }

func only(card uint8) set { return 1 << (card & 63) }

func (s set) has(card uint8) bool { return s>>(card&63)&1 != 0 }

// bit is has as 0 or 1.
func (s set) bit(card uint8) int32 { return int32(s >> (card & 63) & 1) }

func (s set) first() uint8 { return uint8(bits.TrailingZeros64(uint64(s))) }

func (s set) last() uint8 { return uint8(bits.Len64(uint64(s)) - 1) }

func (s set) count() int { return bits.OnesCount64(uint64(s)) }

// beyondFirst drops the first card, so it is empty for a set of at most one.
func (s set) beyondFirst() set { return s & (s - 1) }

func (s set) rotate(by int) set { return set(bits.RotateLeft64(uint64(s), by)) }

// twins swaps each card for the other of its rank and colour.
func (s set) twins() set { return s.rotate(32) }

// either returns the pairs of twins with a card in s, and both those with two.
func (s set) either() set { return s | s.twins() }
func (s set) both() set   { return s & s.twins() }

// otherColour swaps each card for one of its rank and the other colour.
func (s set) otherColour() set { return s.rotate(16) }

// A card can lie on two parents in a pile: call them straight and crossed.
// Kings' parents and aces' children are bits outside the pack.
func (s set) straightParents() set  { return s.rotate(17) }
func (s set) crossedParents() set   { return s.rotate(49) }
func (s set) straightChildren() set { return s.rotate(-17) }
func (s set) crossedChildren() set  { return s.rotate(-49) }
func (s set) parents() set          { return s.straightParents().either() }
func (s set) children() set         { return s.straightChildren().either() }

// next returns the cards that the foundations take next, given all that they
// hold. A full suit gives a bit outside the pack.
func (s set) next() set { return s + aces }

// unbroken returns each suit's cards from the ace up to and including the
// first that is not in s.
func (s set) unbroken() set { return (s + aces) ^ s }

// andLower adds the lower cards of each card's suit.
func (s set) andLower() set {
	s |= s >> 1 & pack
	s |= s >> 2 & pack
	s |= s >> 4 & (aces * 0x0fff)
	return s | s>>8&(aces*0x00ff)
}

// room returns the cards whose parents among up outnumber them and their twins
// among lying: those with a parent to spare.
func room(up, lying set) set {
	hosts := up.straightChildren()
	return hosts.both()&^lying.both() | hosts.either()&^lying.either()
}

// safe returns the cards that no pile will ever need, given the foundations:
// whatever could be built on them can go home instead (Blake and Gent).
func safe(home set, canReturn bool) set {
	// These hold the cards that are at most one, two and three ranks above their foundations.
	withinOne, withinTwo, withinThree := home<<1|aces, home<<2|aces*0b11, home<<3|aces*0b111
	cards := withinTwo.otherColour().both() & withinThree.twins()
	if !canReturn {
		cards |= withinOne.otherColour().both()
	}
	return cards
}
