package table

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// The library's decoder is the judge.
func TestRowsComeBackFromAnyDecoder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for try := range 200 {
		row := make([]byte, leastWidth+rng.IntN(mostWidth-lengthBytes-leastWidth+1)>>rng.IntN(10))
		changes, values := rng.IntN(len(row)*4)>>rng.IntN(14), 1+rng.IntN(256)>>rng.IntN(8)
		var page []byte
		for range rng.IntN(90) {
			for range rng.IntN(changes + 1) {
				row[rng.IntN(len(row))] = byte(rng.IntN(values))
			}
			page = append(binary.LittleEndian.AppendUint32(page, uint32(len(row))), row...)
		}
		page = page[:len(page)-rng.IntN(2)*rng.IntN(len(page)+1)]
		codec := &rowCodec{width: len(row) + lengthBytes}
		frame, _ := codec.Encode(nil, page)
		if got, err := codec.Decode(nil, frame); err != nil || !bytes.Equal(got, page) {
			t.Fatalf("try %d, with %d bytes in rows of %d: %v", try, len(page), len(row), err)
		}
		if changes < 5 && len(page) > 40*len(row) && len(row) >= 512 && len(frame) > len(page)/20 {
			t.Errorf("try %d: %d bytes that hardly change took %d", try, len(page), len(frame))
		}
	}
}

// A block that is all literals, or all one match, needs the last symbols.
func TestTheLongestLengthsComeBack(t *testing.T) {
	noise := rand.NewChaCha8([32]byte{})
	for _, noisyRows := range []int{0, 3, 700, 1200, 2600} {
		row, codec := make([]byte, 96), &rowCodec{width: 100}
		var page []byte
		for i := range 4000 {
			if i < noisyRows {
				_, _ = noise.Read(row)
			}
			page = append(binary.LittleEndian.AppendUint32(page, uint32(len(row))), row...)
			if 0 < i && i < noisyRows {
				_, _ = noise.Read(page[len(page)-codec.width:][:lengthBytes]) // or the lengths would match
			}
		}
		frame, _ := codec.Encode(nil, page)
		if got, err := codec.Decode(nil, frame); err != nil || !bytes.Equal(got, page) || len(frame) > 100*noisyRows+1000 {
			t.Errorf("%d noisy rows take %d bytes: %v", noisyRows, len(frame), err)
		}
	}
}

func TestEveryComparisonFindsTheSameBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	a, b, want := make([]byte, 640), make([]byte, 640), make([]uint64, 10)
	for i := range a {
		a[i] = byte(rng.IntN(256))
		if b[i] = a[i] ^ byte(1<<rng.IntN(16)); a[i] == b[i] {
			want[i/64] |= 1 << (i % 64)
		}
	}
	for name, compare := range map[string]func([]uint64, []byte, []byte){"fastest": compare, "portable": comparePortable} {
		got := slices.Repeat([]uint64{7}, len(want))
		if compare(got, a, b); !slices.Equal(got, want) {
			t.Errorf("the %s version gives %x, want %x", name, got, want)
		}
	}
}
