package table

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

// The library's decoder is the judge.
func TestRowsComeBackFromAnyDecoder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for try := range 400 {
		row := make([]byte, wideRowBytes+rng.IntN(longestLiteral-4-wideRowBytes+1)>>rng.IntN(4))
		changes, values := rng.IntN(len(row)*4)>>rng.IntN(14), 1+rng.IntN(256)>>rng.IntN(8)
		var page []byte
		for range rng.IntN(90) {
			for range rng.IntN(changes + 1) {
				row[rng.IntN(len(row))] = byte(rng.IntN(values))
			}
			page = append(binary.LittleEndian.AppendUint32(page, uint32(len(row))), row...)
		}
		page = page[:len(page)-rng.IntN(2)*rng.IntN(len(page)+1)]
		frame, _ := (&rowCodec{Codec: codec, width: len(row) + 4}).Encode(nil, page)
		if got, err := codec.Decode(nil, frame); err != nil || !bytes.Equal(got, page) {
			t.Fatalf("try %d, with %d bytes in rows of %d: %v", try, len(page), len(row), err)
		}
		if changes < 5 && len(page) > 40*len(row) && len(frame) > len(page)/20 {
			t.Errorf("try %d: %d bytes that hardly change took %d", try, len(page), len(frame))
		}
	}
}
