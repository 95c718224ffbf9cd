package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestScalingEveryLengthGivesThePortableNumbersAndWritesNoFurther(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 70 {
		cells, scales, shifts := make([]uint8, n), make([]float32, n), make([]float32, n)
		for i := range cells {
			cells[i], scales[i], shifts[i] = uint8(rng.IntN(256)), rng.Float32(), -rng.Float32()
		}
		got, want := slices.Repeat([]float32{7}, n+8), slices.Repeat([]float32{7}, n+8)
		Best().Scale(got, cells, scales, shifts)
		Portable.Scale(want, cells, scales, shifts)
		if !slices.Equal(got, want) {
			t.Fatalf("%d cells: got %v, want %v", n, got, want)
		}
	}
}
