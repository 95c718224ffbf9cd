package stats

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/patience-rl/patience/env"
)

func TestWilsonMatchesNewcombe(t *testing.T) {
	// Newcombe (1998), Two-sided confidence intervals for the single proportion.
	for _, each := range []struct {
		wins, n int
		want    [2]float64
	}{{81, 263, [2]float64{0.2553, 0.3662}}, {15, 148, [2]float64{0.0624, 0.1605}}, {0, 20, [2]float64{0, 0.1611}}, {1, 29, [2]float64{0.0061, 0.1718}}} {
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
	got := Holm([]float64{0.01, 0.04, 0.03, 0.005})
	for i, want := range []float64{0.03, 0.06, 0.06, 0.02} {
		if math.Abs(got[i]-want) > 1e-12 {
			t.Errorf("pair %d: got %v, want %v", i, got[i], want)
		}
	}
}

func TestPairedIntervalCoversTheTruth(t *testing.T) {
	const trials, deals, chanceA, chanceB = 4000, 200, 0.10, 0.04
	rng, covered := env.NewRand(1), 0.0
	for range trials {
		var onlyA, onlyB int64
		for range deals {
			if x := rng.Float64(); x < chanceA {
				onlyA++
			} else if x < chanceA+chanceB {
				onlyB++
			}
		}
		if covers(Leads{onlyA, onlyB, onlyA + onlyB, deals, 1}.Interval(), chanceA-chanceB) {
			covered++
		}
	}
	if share := covered / trials; share < 0.935 || share > 0.97 {
		t.Errorf("the 95%% interval holds the truth in %.3f of the trials", share)
	}
}

func covers(bounds [2]float64, truth float64) bool { return bounds[0] <= truth && truth <= bounds[1] }

func checkCoverage(t *testing.T, what string, covered, trials int) {
	t.Helper()
	share := float64(covered) / float64(trials)
	t.Logf("%s: %.3f", what, share)
	if share < 0.92 || share > 0.99 {
		t.Errorf("%s: the 95%% interval holds the truth in %.3f of the trials", what, share)
	}
}

func binomial(rng *env.Rand, n int, chance float64) (count int64) {
	for range n {
		if rng.Float64() < chance {
			count++
		}
	}
	return count
}

func TestIntervalsOverRepeatsCoverTheTruth(t *testing.T) {
	// Each gives a deal's chance of a win from a uniform number, and has a mean of 1/3.
	for name, chanceOf := range map[string]func(float64) float64{
		"deals alike":  func(float64) float64 { return 1.0 / 3 },
		"deals spread": func(u float64) float64 { return u * u },
		"deals decide": func(u float64) float64 { return math.Floor(u + 1.0/3) },
	} {
		for _, size := range []struct{ deals, repeats int }{{50, 20}, {200, 4}} {
			const trials = 1500
			rng, rates, differences := env.NewRand(2), 0, 0
			for range trials {
				var wins, squares int64
				leads := Leads{Deals: size.deals, Repeats: size.repeats}
				for range size.deals {
					chance := chanceOf(rng.Float64())
					a, b := binomial(&rng, size.repeats, chance), binomial(&rng, size.repeats, 0.7*chance)
					wins, squares = wins+a, squares+a*a
					leads.A, leads.B, leads.Squares = leads.A+max(a-b, 0), leads.B+max(b-a, 0), leads.Squares+(a-b)*(a-b)
				}
				if covers(WilsonOverDeals(wins, squares, size.deals, size.repeats), 1.0/3) {
					rates++
				}
				if covers(leads.Interval(), 0.1) {
					differences++
				}
			}
			checkCoverage(t, fmt.Sprint(name, size, " rate"), rates, trials)
			checkCoverage(t, fmt.Sprint(name, size, " difference"), differences, trials)
		}
	}
}

// A deal's chance of a win is its ease times the seed's skill, whose mean is given.
func simulateSeeds(rng *env.Rand, ease []float64, seeds int, skill, spread float64) *Seeds {
	var s Seeds
	for range seeds {
		// The sum of three uniform numbers is close to normal, and has a variance of 1/4.
		own := skill + 2*spread*(rng.Float64()+rng.Float64()+rng.Float64()-1.5)
		s.Add(len(ease), func(deal int) bool { return rng.Float64() < ease[deal]*own })
	}
	return &s
}

func TestIntervalsOverSeedsCoverTheTruth(t *testing.T) {
	const trials, deals = 1000, 300
	for _, seeds := range []int{3, 10} {
		for _, spread := range []float64{0, 0.02, 0.06} {
			rng, rates, differences := env.NewRand(3), 0, 0
			for range trials {
				ease := make([]float64, deals)
				for deal := range ease {
					ease[deal] = min(max(3*rng.Float64()-1, 0), 1) // with a mean of 1/2
				}
				a, b := simulateSeeds(&rng, ease, seeds, 0.8, spread), simulateSeeds(&rng, ease, seeds, 0.7, spread)
				if covers(a.Interval(), 0.4) {
					rates++
				}
				if covers(a.DifferenceInterval(b), 0.05) {
					differences++
				}
			}
			checkCoverage(t, fmt.Sprint(seeds, " seeds, spread ", spread, ": rate"), rates, trials)
			checkCoverage(t, fmt.Sprint(seeds, " seeds, spread ", spread, ": difference"), differences, trials)
		}
	}
}
