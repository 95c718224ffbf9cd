package rowzstd

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// drifting returns rows in which each byte changes with that chance.
func drifting(rng *rand.Rand, size, width, alphabet int, change float64) []byte {
	data := make([]byte, size)
	for i := range data {
		if i < width || rng.Float64() < change {
			data[i] = byte(rng.IntN(alphabet))
		} else {
			data[i] = data[i-width]
		}
	}
	return data
}

func roundTrip(t *testing.T, decoder *zstd.Decoder, data []byte, width int) (size int) {
	t.Helper()
	frame := Append([]byte("kept"), data, width)
	decoded, err := decoder.DecodeAll(frame[4:], nil)
	if err != nil || !bytes.Equal(decoded, data) || string(frame[:4]) != "kept" {
		t.Fatalf("%d bytes of width %d do not come back: %v", len(data), width, err)
	}
	return len(frame) - 4
}

func newDecoder(t testing.TB) *zstd.Decoder {
	decoder, err := zstd.NewReader(nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(decoder.Close)
	return decoder
}

func TestAnotherDecoderReadsTheFrames(t *testing.T) {
	rng, decoder := rand.New(rand.NewPCG(1, 2)), newDecoder(t)
	for _, width := range []int{1, 5, 64, 166, 40_000, blockBytes} {
		for _, size := range []int{0, 1, 70, 2 * width, 3000, 2*width + blockBytes, 150_001} {
			for _, change := range []float64{0, 0.0002, 0.01, 0.15, 0.6, 1} {
				roundTrip(t, decoder, drifting(rng, size, width, 1<<rng.IntN(9), change), width)
			}
		}
	}
}

func TestEverySymbolOfBothCodes(t *testing.T) {
	rng, decoder := rand.New(rand.NewPCG(3, 4)), newDecoder(t)
	for length := 1; length < blockBytes; length += 1 + length/16 {
		noise, same := drifting(rng, length, 1, 256, 1), make([]byte, length+8)
		roundTrip(t, decoder, bytes.Join([][]byte{noise, same, noise, same[:8], noise}, nil), 1)
	}
}

func TestSimilarRowsShrink(t *testing.T) {
	data := drifting(rand.New(rand.NewPCG(5, 6)), 166_000, 166, 24, 0.03)
	if size := roundTrip(t, newDecoder(t), data, 166); size > len(data)/8 {
		t.Errorf("%d bytes shrink to %d, want an eighth", len(data), size)
	}
}

func FuzzAppend(f *testing.F) {
	decoder := newDecoder(f)
	f.Add(bytes.Repeat([]byte("a row of cells"), 40), uint8(13))
	f.Fuzz(func(t *testing.T, data []byte, width uint8) { roundTrip(t, decoder, data, int(width)+1) })
}
