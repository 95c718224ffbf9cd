package cardset

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestPlanesHoldTheirSets(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sets := []uint64{0, All}
	for range 100 {
		sets = append(sets, rng.Uint64()&All)
	}
	var want []uint8
	for _, set := range sets {
		for card := range planeSize {
			want = append(want, uint8(set>>card&1))
		}
	}
	want = append(want, 9) // the byte after the planes stays
	for name, write := range map[string]func([]uint8, []uint64){"fastest": WritePlanes, "portable": writePlanesPortable} {
		got := bytes.Repeat([]uint8{9}, len(want))
		write(got, sets)
		if !bytes.Equal(got, want) {
			t.Errorf("the %s version writes %v", name, got)
		}
	}
}
