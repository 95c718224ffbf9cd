package search

import (
	"math"
	"testing"
)

func TestLogIsTheLogarithm(t *testing.T) {
	for x := 1e-12; x < 100; x *= 1.07 {
		if got, want := log(x), math.Log(x); math.Abs(got-want) > 1e-14*math.Abs(want) {
			t.Errorf("log(%v) = %v, want %v", x, got, want)
		}
	}
	if got := log(1); got != 0 {
		t.Errorf("log(1) = %v", got)
	}
}
