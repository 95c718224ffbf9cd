package klondike

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// The talon is the waste and the stock together. Its code has no loops, whose
// exits a processor could not predict.

func (b *board) inTalon(card uint8) bool { return b.talon&cardset.Of(card) != 0 }

// lastOf returns the last of the talon's first n cards, or Unknown for none.
func (b *board) lastOf(n uint8) uint8 { return b.stock[min(n-1, stockRoom-1)] }

func (b *board) wasteTop() uint8 { return b.lastOf(b.waste) }

// stockWords returns the talon's cards, eight to a word.
func (b *board) stockWords() (low, middle, high uint64) {
	return binary.LittleEndian.Uint64(b.stock[:]), binary.LittleEndian.Uint64(b.stock[8:]), binary.LittleEndian.Uint64(b.stock[16:])
}

// bytesBefore returns, for each of three words, a mask of the bytes that come
// before the one that equals card.
func bytesBefore(low, middle, high uint64, card uint8) (inLow, inMiddle, inHigh uint64) {
	inLow, borrow := bits.Sub64(bytesEqual(low, card)>>7, 1, 0)
	inMiddle, borrow = bits.Sub64(bytesEqual(middle, card)>>7, 0, borrow)
	inHigh, _ = bits.Sub64(bytesEqual(high, card)>>7, 0, borrow)
	return inLow, inMiddle, inHigh
}

// stockIndex returns a talon card's place in b.stock.
func (b *board) stockIndex(card uint8) uint8 { return uint8(bytes.IndexByte(b.stock[:], card)) }

// takeFromTalon closes the gap that card leaves, which ends the waste.
func (b *board) takeFromTalon(card uint8) {
	low, middle, high := b.stockWords()
	keepLow, keepMiddle, keepHigh := bytesBefore(low, middle, high, card)
	binary.LittleEndian.PutUint64(b.stock[:], low&keepLow|(low>>8|middle<<56)&^keepLow)
	binary.LittleEndian.PutUint64(b.stock[8:], middle&keepMiddle|(middle>>8|high<<56)&^keepMiddle)
	binary.LittleEndian.PutUint64(b.stock[16:], high&keepHigh|(high>>8|uint64(Unknown)<<56)&^keepHigh)
	// Each mask's bytes are 0 or 0xff, so one product counts them all.
	b.waste = uint8((keepLow&eachByte + keepMiddle&eachByte + keepHigh&eachByte) * eachByte >> 56)
	b.size--
	b.talon ^= cardset.Of(card)
	b.findReach()
}

// afterDraw returns the size of the waste after a draw.
func (b *board) afterDraw(waste uint8) uint8 { return min(waste+b.mode.drawSize(), b.size) }

// turnStock draws or redeals. Cards that a draw shows for the first time stay
// Unknown, until the State fills them in.
func (b *board) turnStock(action env.Action) {
	if action == Draw {
		b.waste = b.afterDraw(b.waste)
	} else {
		b.waste = 0
		if b.redeals != endlessRedeals {
			b.redeals--
		}
	}
	b.findReach()
}

func (b *board) findReach() {
	switch {
	case !b.mode.has(freeStock):
		b.reach = cardset.Of(b.wasteTop()) & cardset.All
	case b.mode.has(drawThree):
		b.reach = (b.thirdsAhead() | b.thirdsAfterRedeal()) & cardset.All
	default:
		b.reach = b.talon
	}
}

// thirdsAhead returns the waste's top, and the cards that drawing threes
// brings there before a redeal. It may include Unknown.
func (b *board) thirdsAhead() uint64 {
	top := cardset.Of(b.wasteTop())
	return top | b.everyThird(b.waste+2) | cardset.Of(b.lastOf(b.size))
}

// thirdsAfterRedeal returns every third card. It may include Unknown.
func (b *board) thirdsAfterRedeal() uint64 { return b.everyThird(2) }

// everyThird returns the cards at first, first+3 and so on.
func (b *board) everyThird(first uint8) uint64 {
	s := (*[22]uint8)(b.stock[min(first, stockRoom-22):])
	return 1<<(s[0]&63) | 1<<(s[3]&63) | 1<<(s[6]&63) | 1<<(s[9]&63) | 1<<(s[12]&63) | 1<<(s[15]&63) | 1<<(s[18]&63) | 1<<(s[21]&63)
}
