package table

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/huff0"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

// rowCodec writes a page of wide rows as a Zstandard frame (RFC 8878) that any reader takes,
// and leaves other pages to the library. Planes are mostly zeros, so a general compressor
// finds short matches everywhere, and misses the long ones with the row before. This
// looks only there. It serves one goroutine.
type rowCodec struct {
	*zstd.Codec
	// width includes the four bytes in which a page gives each row's length.
	width int

	literals  []byte
	sequences []sequence
	huffman   huff0.Scratch
}

// A sequence is some bytes as they are, and then some that repeat the row before.
type sequence struct{ literal, match int }

// Encode overwrites dst with the frame.
func (c *rowCodec) Encode(dst, page []byte) ([]byte, error) {
	if len(page) < 2*c.width || int(binary.LittleEndian.Uint32(page)) != c.width-4 {
		return c.Codec.Encode(dst, page)
	}
	const header = "\x28\xb5\x2f\xfd\x80\x38" // the frame gives its size, and has a window of 128 KiB
	const blockBytes, rawBlock, compressedBlock, lastBlock = 1 << 17, 0, 2 << 1, 1
	dst = binary.LittleEndian.AppendUint32(append(dst[:0], header...), uint32(len(page)))
	// An offset is stored plus 3. A short first block spells it out, and 1 then repeats it.
	offset := c.width + 3
	for low, high := 0, 2*c.width; low < len(page); low, high = high, min(high+blockBytes, len(page)) {
		c.match(page[:high], low)
		start, kind := len(dst)+3, compressedBlock
		dst = c.appendSequences(c.appendLiterals(append(dst, 0, 0, 0)), offset)
		if len(dst)-start >= high-low {
			dst, kind = append(dst[:start], page[low:high]...), rawBlock
		} else if len(c.sequences) > 0 {
			offset = 1
		}
		if high == len(page) {
			kind |= lastBlock
		}
		appendBytes(dst[:start-3], (len(dst)-start)<<3|kind, 3)
	}
	return dst, nil
}

// match cuts page[from:] into sequences and their literals. Each needs a literal to repeat the offset.
func (c *rowCodec) match(page []byte, from int) {
	c.literals, c.sequences = c.literals[:0], c.sequences[:0]
	for at := max(from+1, c.width); at < len(page) && at-from <= longestLiteral; at++ {
		length := sameBytes(page[at:min(at+longestMatch, len(page))], page[at-c.width:])
		if length >= shortestMatch {
			c.literals = append(c.literals, page[from:at]...)
			c.sequences = append(c.sequences, sequence{at - from, length})
			from = at + length
		}
		at += length
	}
	c.literals = append(c.literals, page[from:]...)
}

// sameBytes counts the bytes at the start of a that b also begins with, but for a's last few.
func sameBytes(a, b []byte) (n int) {
	for ; len(a) >= 16 && len(b) >= 16; a, b, n = a[16:], b[16:], n+16 {
		low := binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b)
		high := binary.LittleEndian.Uint64(a[8:]) ^ binary.LittleEndian.Uint64(b[8:])
		if low|high != 0 {
			same := bits.TrailingZeros64(low)
			return n + (same+same/64*bits.TrailingZeros64(high))/8 // high counts only if all of low is the same
		}
	}
	return n
}

func (c *rowCodec) appendLiterals(dst []byte) []byte {
	const raw, huffman = 0b1100, 0b1110
	c.huffman.Reuse = huff0.ReusePolicyNone
	coded, _, err := huff0.Compress4X(c.literals, &c.huffman)
	if err != nil { // coding gains nothing
		return append(appendBytes(dst, len(c.literals)<<4|raw, 3), c.literals...)
	}
	return append(appendBytes(dst, len(coded)<<22|len(c.literals)<<4|huffman, 5), coded...)
}

// Each kind of length has 32 equally likely symbols, so a symbol's state is five bits that depend on nothing else.
// The two tables say so in the format's terms, for the literals' symbols 0 to 31, and the matches' 15 to 46.
const (
	shortestMatch, longestMatch, longestLiteral = 18, 2050, 8191

	stateBits    = 5
	literalTable = "\x20\x84\x10\x42\x44\x44\x44\x44\x44\x44\x44\x44\x92\x24\x49\x07"
	matchTable   = "\x10\xfe\x15\x42\x08\x21\x22\x22\x22\x22\x22\x22\x22\x22\x49\x92\xa4\x03"
)

var (
	literalCodes = lengthCodes(0, 16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12)
	matchCodes   = lengthCodes(shortestMatch, 17, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10)
)

// A lengthCode is a symbol's state, and the extra bits that tell its lengths apart.
type lengthCode struct{ state, extra, extraBits uint16 }

// lengthCodes returns the code of each length. The first symbols stand for one length each, and the rest have extra bits.
func lengthCodes(shortest, single int, extraBits ...uint16) []lengthCode {
	const stride = 23 // with which the format deals 32 states out to the symbols
	codes := make([]lengthCode, shortest)
	for symbol, size := range slices.Concat(make([]uint16, single), extraBits) {
		for extra := range uint16(1) << size {
			codes = append(codes, lengthCode{uint16(symbol * stride % 32), extra, size})
		}
	}
	return codes
}

func (c *rowCodec) appendSequences(dst []byte, offset int) []byte {
	const ownTablesOneOffset = 0b10_01_10_00
	count := len(c.sequences)
	if count >= 0x80 {
		dst = append(dst, byte(count>>8|0x80))
	}
	dst = append(dst, byte(count))
	if count == 0 {
		return dst
	}
	offsetBits := bits.Len(uint(offset)) - 1
	dst = append(append(dst, ownTablesOneOffset), literalTable...)
	dst = append(append(dst, byte(offsetBits)), matchTable...)
	// The reader takes these bits backwards, and a set bit marks their end.
	var pending uint64
	var size int
	put := func(value uint16, bits uint16) { pending, size = pending|uint64(value)<<size, size+int(bits) }
	for i, s := range slices.Backward(c.sequences) {
		literal, match := literalCodes[s.literal], matchCodes[s.match]
		put(literal.extra, literal.extraBits)
		put(match.extra, match.extraBits)
		put(uint16(offset-1<<offsetBits), uint16(offsetBits))
		put(match.state, stateBits)
		put(literal.state, stateBits)
		if i == 0 {
			put(1, 8)
		}
		dst = binary.LittleEndian.AppendUint64(dst, pending)[:len(dst)+size/8]
		pending, size = pending>>(size&^7), size%8
	}
	return dst
}

// appendBytes appends the low n bytes of x, lowest first.
func appendBytes(dst []byte, x, n int) []byte {
	return append(dst, binary.LittleEndian.AppendUint64(nil, uint64(x))[:n]...)
}
