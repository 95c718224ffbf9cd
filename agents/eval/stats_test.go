package eval

import (
	"math"
	"math/big"
	"testing"

	"github.com/patience-rl/patience/env"
)

func TestWilsonMatchesNewcombe(t *testing.T) {
	// Newcombe (1998), Two-sided confidence intervals for the single proportion.
	for _, each := range []struct {
		wins, n int
		want    Interval
	}{{81, 263, Interval{0.2553, 0.3662}}, {15, 148, Interval{0.0624, 0.1605}}, {0, 20, Interval{0, 0.1611}}, {1, 29, Interval{0.0061, 0.1718}}} {
		if got := Wilson(each.wins, each.n, 0.95); math.Abs(got[0]-each.want[0]) > 6e-5 || math.Abs(got[1]-each.want[1]) > 6e-5 {
			t.Errorf("%d of %d: got %v, want %v", each.wins, each.n, got, each.want)
		}
	}
}

func TestMcNemarMatchesExactArithmetic(t *testing.T) {
	for _, only := range [][2]int{{0, 0}, {0, 5}, {3, 12}, {12, 3}, {7, 7}, {450, 550}, {100, 600}} {
		n, tail := int64(only[0]+only[1]), new(big.Int)
		for k := range int64(min(only[0], only[1]) + 1) {
			tail.Add(tail, new(big.Int).Binomial(n, k))
		}
		half, _ := new(big.Rat).SetFrac(tail, new(big.Int).Lsh(big.NewInt(1), uint(n))).Float64()
		if got, want := mcNemar(only[0], only[1]), min(1, 2*half); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("%v: got %v, want %v", only, got, want)
		}
	}
}

func TestHolm(t *testing.T) {
	pairs := []Pair{{PValue: 0.01}, {PValue: 0.04}, {PValue: 0.03}, {PValue: 0.005}}
	correctByHolm(pairs)
	for i, want := range []float64{0.03, 0.06, 0.06, 0.02} {
		if math.Abs(pairs[i].PHolm-want) > 1e-12 {
			t.Errorf("pair %d: got %v, want %v", i, pairs[i].PHolm, want)
		}
	}
}

func TestPairedIntervalCoversTheTruth(t *testing.T) {
	const trials, deals, chanceA, chanceB = 4000, 200, 0.10, 0.04
	rng, covered := env.NewRand(1), 0.0
	for range trials {
		onlyA, onlyB := 0, 0
		for range deals {
			if x := rng.Float64(); x < chanceA {
				onlyA++
			} else if x < chanceA+chanceB {
				onlyB++
			}
		}
		if bounds := pairedInterval(onlyA, onlyB, deals); bounds[0] <= chanceA-chanceB && chanceA-chanceB <= bounds[1] {
			covered++
		}
	}
	if share := covered / trials; share < 0.935 || share > 0.97 {
		t.Errorf("the 95%% interval holds the truth in %.3f of the trials", share)
	}
}
