package table

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// This file writes a Zstandard block's sequences (RFC 8878, section 3.1.1.3.2).

// A sequence is so many bytes as they are, and then so many that repeat the row before.
type sequence struct{ literal, match lengthCode }

// A lengthCode is a length's symbol, and the extra bits that tell that symbol's lengths apart.
type lengthCode struct {
	symbol, extraBits uint8
	extra             uint16
}

const literalSymbols, matchSymbols = 36, 53

// lengthCodes returns the code of each length.
var lengthCodes = sync.OnceValues(func() (literals, matches []lengthCode) {
	return listCodes(0, 16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		listCodes(3, 32, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)
})

// listCodes is told how many symbols stand for a single length, and the extra bits of the rest.
func listCodes(shortest, single int, extraBits ...uint8) []lengthCode {
	codes := make([]lengthCode, shortest, shortest+blockBytes)
	for symbol, size := range slices.Concat(make([]uint8, single), extraBits) {
		for extra := range 1 << size {
			codes = append(codes, lengthCode{uint8(symbol), size, uint16(extra)})
		}
	}
	return codes
}

// appendSequences appends the whole section. All the matches have that offset.
func appendSequences(dst []byte, sequences []sequence, offset int) []byte {
	const ownTablesOneOffset = 0b10_01_10_00
	count := len(sequences)
	if count >= 0x80 {
		dst = append(dst, byte(count>>8|0x80))
	}
	dst = append(dst, byte(count))
	if count == 0 {
		return dst
	}
	var literals, matches coder
	for _, s := range sequences {
		literals.shares[s.literal.symbol]++
		matches.shares[s.match.symbol]++
	}
	offsetBits := bits.Len(uint(offset)) - 1
	dst = literals.fit(append(dst, ownTablesOneOffset), literalSymbols, count)
	dst = matches.fit(append(dst, byte(offsetBits)), matchSymbols, count)

	// The reader takes these bits backwards.
	var out bitString
	for i := count - 1; i >= 0; i-- {
		s := sequences[i]
		out = out.then(matches.step(s.match.symbol)).then(literals.step(s.literal.symbol))
		if i == count-1 {
			out = bitString{} // no state follows the last
		}
		out = out.then(int(s.literal.extra), int(s.literal.extraBits)).then(int(s.match.extra), int(s.match.extraBits))
		dst, out = out.flush(dst)
		if offsetBits > 0 {
			dst, out = out.then(offset, offsetBits).flush(dst)
		}
	}
	// A set bit marks the end, and zeros fill its byte.
	dst, _ = out.then(matches.state, stateBits).then(literals.state, stateBits).then(1, 8).flush(dst)
	return dst
}

const stateBits, states = 8, 256

// coder codes symbols by finite state entropy (section 4.1). Each symbol has a share of the states,
// and the more it has, the fewer bits it takes. The states are numbered from `states` on.
type coder struct {
	shares [matchSymbols]int
	// bySymbol lists the states of each symbol in turn, and first says where those of each begin.
	bySymbol [states]uint16
	first    [matchSymbols]int
	state    int
}

// step goes back to a state of that symbol, and returns the n bits that lead on from it.
func (c *coder) step(symbol uint8) (value, n int) {
	value, share := c.state, c.shares[symbol]
	// The shift leaves a number from share up to twice that.
	n = stateBits + 1 - bits.Len(uint(share))
	n += (value>>n - share) >> 63
	c.state = int(c.bySymbol[c.first[symbol]+value>>n-share])
	return value, n
}

// fit turns the symbols' counts into shares of at least one state, and appends their description.
func (c *coder) fit(dst []byte, symbols, total int) []byte {
	shares, left := c.shares[:symbols], states
	for symbol, count := range shares {
		shares[symbol] = 1 + count*(states-symbols)/total
		left -= shares[symbol]
	}
	shares[slices.Index(shares, slices.Max(shares))] += left

	const stride = states/2 + states/8 + 3 // with which the format deals the states out
	var symbolOf [states]uint8
	out, dealt := bitString{}.then(stateBits-5, 4), 0
	for symbol, share := range shares {
		dst, out = out.then(describeShare(share, states-dealt)).flush(dst)
		c.first[symbol] = dealt
		for range share {
			symbolOf[dealt*stride%states] = uint8(symbol)
			dealt++
		}
	}
	next := c.first
	for state, symbol := range symbolOf {
		c.bySymbol[next[symbol]] = uint16(states + state)
		next[symbol]++
	}
	c.state = states
	dst, _ = out.then(0, 7).flush(dst)
	return dst
}

// describeShare returns the n bits for a share of the states that are left. A small one takes a bit less.
func describeShare(share, left int) (value, n int) {
	value, n = share+1, bits.Len(uint(left+1))
	switch small := 1<<n - 1 - (left + 1); {
	case value < small:
		n--
	case value >= 1<<(n-1):
		value += small
	}
	return value, n
}

// bitString is up to 64 bits, the earliest lowest.
type bitString struct {
	bits   uint64
	length int
}

// then adds the lowest n bits of value.
func (b bitString) then(value, n int) bitString {
	low := uint64(value) & (1<<(n&63) - 1)
	return bitString{b.bits | low<<(b.length&63), b.length + n}
}

// flush appends the whole bytes, and returns the bits that are left.
func (b bitString) flush(dst []byte) ([]byte, bitString) {
	dst = binary.LittleEndian.AppendUint64(dst, b.bits)[:len(dst)+b.length>>3]
	return dst, bitString{b.bits >> (b.length & 56), b.length & 7}
}
