package stats

import (
	"fmt"
	"math"
	"math/big"
	"slices"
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

// split returns deals of one game each, that A alone, B alone and neither won.
func split(onlyA, onlyB, neither int) (p Paired) {
	for range onlyA {
		p.Add(1, 0, 1)
	}
	for range onlyB {
		p.Add(0, 1, 1)
	}
	for range neither {
		p.Add(0, 0, 1)
	}
	return p
}

func TestPValuesOfMillionsOfDealsAreTheNormalOnes(t *testing.T) {
	for _, lead := range []int{100, 2000, 6000} {
		want := math.Erfc(float64(lead-1) / math.Sqrt(float64(2*(8e6+lead))))
		if got := split(4e6+lead, 4e6, 0).PValue(); math.Abs(got/want-1) > 1e-3 {
			t.Errorf("a lead of %d: got %v, want %v", lead, got, want)
		}
	}
}

func TestCopiesOfAGameAddNothing(t *testing.T) {
	var tenfold Paired
	var rate Rate
	for deal := range 60 {
		a, b := 0, 0
		if deal < 11 {
			a = 10
		} else if deal < 14 {
			b = 10
		}
		tenfold.Add(a, b, 10)
		rate.Add(a, 10)
	}
	once := split(11, 3, 46)
	got, want := fmt.Sprintf("%.9f %.9f %.9f", tenfold.PValue(), tenfold.Interval(), rate.Interval()), fmt.Sprintf("%.9f %.9f %.9f", once.PValue(), once.Interval(), Wilson(11, 60, 0.95))
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A wins a few deals every time, and B wins any deal now and then: their rates are equal.
func TestRareLargeLeadsAreNoDifference(t *testing.T) {
	const trials, deals, repeats = 2000, 200, 20
	for _, chance := range []float64{0.01, 0.02, 0.03} {
		rng, alarms, covered, mixedCovered := env.NewRand(4), 0, 0, 0
		for range trials {
			var pair Paired
			var mixed Rate
			for range deals {
				a, b := repeats*binomial(&rng, 1, chance), binomial(&rng, repeats, chance)
				pair.Add(a, b, repeats)
				mixed.Add(max(a, b), repeats)
			}
			alarms += count(pair.PValue() < 0.05)
			covered += count(covers(pair.Interval(), 0))
			mixedCovered += count(covers(mixed.Interval(), 2*chance-chance*chance))
		}
		if alarms > trials*5/100 || min(covered, mixedCovered) < trials*94/100 {
			t.Errorf("at %v, of %d trials: %d find a difference, and the intervals hold the truth in %d and %d", chance, trials, alarms, covered, mixedCovered)
		}
	}
}

func TestRepeatsFindWhatOneGameMisses(t *testing.T) {
	const trials, deals = 200, 200
	found := map[int]int{}
	for _, repeats := range []int{1, 20} {
		rng := env.NewRand(6)
		for range trials {
			var pair Paired
			for range deals {
				pair.Add(binomial(&rng, repeats, 0.35), binomial(&rng, repeats, 0.3), repeats)
			}
			found[repeats] += count(pair.PValue() < 0.05)
		}
	}
	if found[1] > trials/4 || found[20] < trials*9/10 {
		t.Errorf("of %d trials, so many find 5 points with 1 and 20 games a deal: %v", trials, found)
	}
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

func TestMcNemarMatchesExactArithmetic(t *testing.T) {
	for _, only := range [][2]int{{0, 0}, {0, 5}, {3, 12}, {12, 3}, {7, 7}, {450, 550}, {100, 600}} {
		n, tail := int64(only[0]+only[1]), new(big.Int)
		for k := range int64(min(only[0], only[1]) + 1) {
			tail.Add(tail, new(big.Int).Binomial(n, k))
		}
		half, _ := new(big.Rat).SetFrac(tail, new(big.Int).Lsh(big.NewInt(1), uint(n))).Float64()
		if got, want := split(only[0], only[1], 0).PValue(), min(1, 2*half); math.Abs(got/want-1) > 1e-9 {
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
		var onlyA, onlyB int
		for range deals {
			if x := rng.Float64(); x < chanceA {
				onlyA++
			} else if x < chanceA+chanceB {
				onlyB++
			}
		}
		if covers(split(onlyA, onlyB, deals-onlyA-onlyB).Interval(), chanceA-chanceB) {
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

func binomial(rng *env.Rand, n int, chance float64) (count int) {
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
		for _, size := range []struct{ deals, fewest, most int }{{50, 20, 20}, {200, 4, 4}, {200, 1, 10}} {
			const trials = 1500
			rng, rates, differences := env.NewRand(2), 0, 0
			for range trials {
				var rate Rate
				var pair Paired
				for range size.deals {
					chance := chanceOf(rng.Float64())
					games := size.fewest + rng.IntN(size.most-size.fewest+1)
					a, b := binomial(&rng, games, chance), binomial(&rng, games, 0.7*chance)
					rate.Add(a, games)
					pair.Add(a, b, games)
				}
				if covers(rate.Interval(), 1.0/3) {
					rates++
				}
				if covers(pair.Interval(), 0.1) {
					differences++
				}
			}
			checkCoverage(t, fmt.Sprint(name, size, " rate"), rates, trials)
			// So few deals cannot rule out a rare kind, so there the interval may err on the wide side.
			if isWide := differences > trials*99/100; !isWide || size.deals > 50 {
				checkCoverage(t, fmt.Sprint(name, size, " difference"), differences, trials)
			}
		}
	}
}

// A deal's chance of a win is its ease times the seed's skill, whose mean is given.
func simulateSeeds(rng *env.Rand, ease []float64, seeds int, skill, spread float64) *Seeds {
	var s Seeds
	for range seeds {
		// The sum of three uniform numbers is close to normal, and has a variance of 1/4.
		own := skill + 2*spread*(rng.Float64()+rng.Float64()+rng.Float64()-1.5)
		s.Add(len(ease), 1, func(deal int) int { return count(rng.Float64() < ease[deal]*own) })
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

func TestFewSeedsAgainstManyRarelyFindAWinner(t *testing.T) {
	const trials = 3000
	rng, ease, winners := env.NewRand(5), slices.Repeat([]float64{1}, 100), 0
	for range trials {
		few, many := simulateSeeds(&rng, ease, MinSeeds, 0.5, 0.15), simulateSeeds(&rng, ease, 10, 0.5, 0.15)
		winners += count(!covers(few.DifferenceInterval(many), 0))
	}
	if winners > trials*5/100 {
		t.Errorf("%d of %d trials find a winner", winners, trials)
	}
}

func TestSeedsOnTheSameDealsAddNoDeals(t *testing.T) {
	var losers Seeds
	for range 5 {
		losers.Add(100, 1, func(int) int { return 0 })
	}
	if got, want := losers.Interval(), Wilson(0, 100, 0.95); got != want {
		t.Errorf("got %v, want one seed's %v", got, want)
	}
}

// The extra hours of sleep in Student (1908), with the figures of R's t.test.
func TestStudentMeanMatchesTheSleepStudy(t *testing.T) {
	var sum, squares float64
	for _, hours := range []float64{1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4} {
		sum, squares = sum+hours, squares+hours*hours
	}
	mean, interval, p := StudentMean(sum, squares, 10)
	for _, pair := range [][2]float64{{mean, 1.58}, {interval[0], 0.7001142}, {interval[1], 2.4598858}, {p, 0.0028329}} {
		if math.Abs(pair[0]-pair[1]) > 1e-6 {
			t.Errorf("got %v, want %v", pair[0], pair[1])
		}
	}
}
