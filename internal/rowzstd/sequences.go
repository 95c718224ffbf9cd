package rowzstd

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

const (
	stateBits = 6
	states    = 1 << stateBits
)

// lengthCode is one of the format's predefined codes for lengths. A length is
// a symbol, which a state machine codes, and extra bits that follow as they are.
type lengthCode struct {
	symbolOf [blockBytes + 1]uint8
	symbols  [states]struct {
		base      uint32
		extraBits uint8
	}
	// before gives, for a symbol and the decoder's next state, the state that
	// stands for the symbol and the bits that lead on from it.
	before [states][states]transition
}

type transition struct{ state, bits, value, _ uint8 }

// codes returns those for literals' and matches' lengths (RFC 8878, sections
// 3.1.1.3.2.1.1 and 3.1.1.3.2.2). A share of -1 stands for less than one state.
var codes = sync.OnceValues(func() (literals, matches *lengthCode) {
	literals = newLengthCode(0,
		slices.Concat(make([]uint8, 16), []uint8{1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}),
		[]int{4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1})
	matches = newLengthCode(3,
		slices.Concat(make([]uint8, 32), []uint8{1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}),
		slices.Concat([]int{1, 4, 3, 2, 2, 2, 2, 2, 2}, slices.Repeat([]int{1}, 37), slices.Repeat([]int{-1}, 7)))
	return literals, matches
})

func newLengthCode(shortest int, extraBits []uint8, shares []int) *lengthCode {
	c, base := new(lengthCode), shortest
	for symbol, extra := range extraBits {
		c.symbols[symbol].base, c.symbols[symbol].extraBits = uint32(base), extra
		for end := base + 1<<extra; base < min(end, len(c.symbolOf)); base++ {
			c.symbolOf[base] = uint8(symbol)
		}
	}
	// This is the decoder's table, turned round.
	var seen [states]int
	for state, symbol := range assignStates(shares) {
		rank := max(shares[symbol], 1) + seen[symbol]
		seen[symbol]++
		width := stateBits + 1 - bits.Len(uint(rank))
		for value := range 1 << width {
			c.before[symbol][rank<<width-states+value] = transition{state: uint8(state), bits: uint8(width), value: uint8(value)}
		}
	}
	return c
}

// assignStates gives each symbol its share of the states, in the format's order.
func assignStates(shares []int) (symbolAt [states]int) {
	const stride = states/2 + states/8 + 3
	free, at := states, 0
	for symbol, share := range shares {
		if share < 0 {
			free--
			symbolAt[free] = symbol
		}
	}
	for symbol, share := range shares {
		for range share {
			symbolAt[at] = symbol
			for at = (at + stride) % states; at >= free; {
				at = (at + stride) % states
			}
		}
	}
	return symbolAt
}

// bitString is up to 64 bits, the earliest lowest.
type bitString struct {
	value  uint64
	length uint8
}

func (b bitString) then(value uint64, length uint8) bitString {
	return bitString{b.value | value<<(b.length&63), b.length + length}
}

// flush writes the whole bytes at dst[n:], which has room for eight, and keeps the rest.
func (b bitString) flush(dst []byte, n int) (bitString, int) {
	binary.LittleEndian.PutUint64(dst[n:], b.value)
	return bitString{b.value >> (b.length & 56), b.length & 7}, n + int(b.length>>3)
}

// appendSequences appends the section that holds each match, as the number of
// literals before it, its length, and the offset that all of them share.
func appendSequences(dst []byte, edges []int32, offset int) []byte {
	count := len(edges) / 2
	if count < 0x80 {
		dst = append(dst, byte(count))
	} else {
		dst = append(dst, byte(count>>8|0x80), byte(count))
	}
	if count == 0 {
		return dst
	}
	const predefinedLengthsOneOffset, mostBytes = 0b00_01_00_00, 9
	offsetBits := uint8(bits.Len(uint(offset)) - 1)
	dst = append(dst, predefinedLengthsOneOffset, offsetBits)
	n := len(dst)
	dst = slices.Grow(dst, mostBytes*(count+2))[:n+mostBytes*(count+2)]

	// The decoder reads these bits backwards, so the last match comes first.
	literals, matches := codes()
	var out bitString
	var literalStep, matchStep transition
	for i := len(edges) - 2; i >= 0; i -= 2 {
		literal, match := uint32(edges[i]), uint32(edges[i+1]-edges[i])
		if i > 0 {
			literal -= uint32(edges[i-1])
		}
		l, m := literals.symbolOf[literal]%states, matches.symbolOf[match]%states
		literalStep, matchStep = literals.before[l][literalStep.state%states], matches.before[m][matchStep.state%states]
		if i < len(edges)-2 {
			out = out.then(uint64(matchStep.value), matchStep.bits).then(uint64(literalStep.value), literalStep.bits)
		}
		out = out.then(uint64(literal-literals.symbols[l].base), literals.symbols[l].extraBits)
		out, n = out.then(uint64(match-matches.symbols[m].base), matches.symbols[m].extraBits).flush(dst, n)
		if offsetBits > 0 {
			out, n = out.then(uint64(offset-1<<offsetBits), offsetBits).flush(dst, n)
		}
	}
	// A set bit marks the end, and zeros fill its byte.
	_, n = out.then(uint64(matchStep.state), stateBits).then(uint64(literalStep.state), stateBits).then(1, 8).flush(dst, n)
	return dst[:n]
}
