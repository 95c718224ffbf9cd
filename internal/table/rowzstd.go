package table

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
	parquetzstd "github.com/parquet-go/parquet-go/compress/zstd"
)

const (
	blockBytes = 1 << 17
	// A page gives each row's length in lengthBytes. The library does better on rows below leastWidth.
	lengthBytes, leastWidth, mostWidth = 4, 64, blockBytes / 2
)

// general also gives Huffman codes to pages that repeat nothing, such as those of a dictionary's indices.
var general, _ = zstd.NewWriter(nil,
	zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
	zstd.WithWindowSize(512<<10), zstd.WithEncoderCRC(false))

// rowCodec writes a page of rows of one width as a Zstandard frame (RFC 8878) that any
// reader takes, and leaves other pages to the library. An observation differs little from
// the one before, so this compares each row only with that one. A general compressor spends
// its time on hashing, and in planes misses the long matches. It serves one goroutine.
type rowCodec struct {
	parquetzstd.Codec
	// width includes the lengthBytes.
	width int

	same      [blockBytes / 64]uint64
	edges     []int32
	literals  []byte
	sequences []sequence
	huffman   huff0.Scratch
}

// Encode overwrites dst with the frame.
func (c *rowCodec) Encode(dst, page []byte) ([]byte, error) {
	hasRows := len(page) >= 2*c.width && int(binary.LittleEndian.Uint32(page)) == c.width-lengthBytes
	if !hasRows || c.width < leastWidth || c.width > mostWidth {
		return general.EncodeAll(page, dst[:0]), nil
	}
	const header = "\x28\xb5\x2f\xfd\x80\x38" // the frame gives its size, and has a window of 128 KiB
	const rawBlock, compressedBlock, lastBlock = 0, 2 << 1, 1
	dst = binary.LittleEndian.AppendUint32(append(dst[:0], header...), uint32(len(page)))
	// An offset is stored plus 3. A short first block spells it out, and 1 then repeats it.
	offset := c.width + 3
	for low, high := 0, 2*c.width; low < len(page); low, high = high, min(high+blockBytes, len(page)) {
		c.match(page[:high], low)
		start, kind := len(dst)+3, compressedBlock
		dst = appendSequences(c.appendLiterals(append(dst, 0, 0, 0)), c.sequences, offset)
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

// match cuts page[from:] into sequences and their literals.
func (c *rowCodec) match(page []byte, from int) {
	const short = 16
	literalCodes, matchCodes := lengthCodes()
	literals, sequences := slices.Grow(c.literals[:0], len(page)-from+short), c.sequences[:0]
	for edges := c.findRuns(page, from); len(edges) >= 2; edges = edges[2:] {
		start, end := int(edges[0]), int(edges[1])
		if n := len(literals); start-from <= short && from+short <= len(page) {
			// A copy of a fixed size is quicker than one of the right length.
			*(*[short]byte)(literals[n : n+short]) = [short]byte(page[from:])
			literals = literals[:n+start-from]
		} else {
			literals = append(literals, page[from:start]...)
		}
		sequences = append(sequences, sequence{literalCodes[start-from], matchCodes[end-start]})
		from = end
	}
	c.literals, c.sequences = append(literals, page[from:]...), sequences
}

// findRuns returns the start and the end of each run of four or more bytes that repeat the row before.
func (c *rowCodec) findRuns(page []byte, from int) []int32 {
	at := max(from+1, c.width) // only after a literal can a sequence repeat the offset
	same := c.same[:(len(page)-at)/64]
	compare(same, page[at:], page[at-c.width:])
	edges, inRun := c.edges[:0], uint64(0)
	for _, word := range same {
		starts := word & (word >> 1) & (word >> 2) & (word >> 3)
		runs := starts | starts<<1 | starts<<2 | starts<<3
		for changes := runs ^ (runs<<1 | inRun); changes != 0; changes &= changes - 1 {
			edges = append(edges, int32(at+bits.TrailingZeros64(changes)))
		}
		at, inRun = at+64, runs>>63
	}
	c.edges = append(edges, int32(at)) // it ends any run that is still open
	return c.edges
}

// comparePortable sets each bit of same to whether a and b agree in the byte of that number.
func comparePortable(same []uint64, a, b []byte) {
	const low7, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	clear(same)
	for at := 0; at < 64*len(same); at += 8 {
		x := binary.LittleEndian.Uint64(a[at:]) ^ binary.LittleEndian.Uint64(b[at:])
		zeroBytes := ^(x&low7 + low7 | x | low7) // has the top bit of each
		same[at/64] |= zeroBytes * gather >> 56 << (at % 64)
	}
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

// appendBytes appends the low n bytes of x, lowest first.
func appendBytes(dst []byte, x, n int) []byte {
	return append(dst, binary.LittleEndian.AppendUint64(nil, uint64(x))[:n]...)
}
