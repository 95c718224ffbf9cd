package search

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// mul rounds a product. Some CPUs would otherwise fuse it with the next sum, and play other games.
func mul(a, b float64) float64 { return float64(a * b) }

const (
	// A line leaves the race when it trails by so many standard deviations.
	cutDeviations = 1.5
	// So many imagined samples steady the estimate of a lead's variance.
	imaginedSamples = 4
)

// race judges the first few lines on the same samples, and drops those that fall behind.
// Each is measured against the first, the favourite.
type race struct {
	entrants int
	// samples is the most that it draws, and roundSize how many between two cuts.
	samples, roundSize int
	// deviation is how much samples are expected to change a line's lead, and variance how much they are to differ.
	deviation, variance float64

	// judge draws more samples, after so many. It returns what each adds to the first estimate of each line, sample after sample.
	judge func(ctx context.Context, lines []int, drawn, more int) ([]float64, error)
}

// run corrects the choices' values, and sorts them.
func (r race) run(ctx context.Context, choices []Choice) error {
	tallies := make([]tally, r.entrants)
	running := make([]int, r.entrants)
	for i := range tallies {
		tallies[i].firstLead, running[i] = choices[i].Value-choices[0].Value, i
	}
	drawn, favourite := 0, 0.0
	for drawn == 0 || drawn < r.samples && len(running) > 1 {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		more := min(r.roundSize, r.samples-drawn)
		worths, err := r.judge(ctx, running, drawn, more)
		if err != nil {
			return err
		}
		for sample := range slices.Chunk(worths, len(running)) {
			favourite += sample[0]
			for i, line := range running {
				tallies[line].add(sample[i] - sample[0])
			}
		}
		drawn += more
		running = r.cut(running, tallies)
	}
	for i := range choices {
		value := choices[i].Value + favourite/float64(drawn)
		if i < r.entrants {
			value += tallies[i].lead - tallies[i].firstLead
		}
		choices[i].Value = value
	}
	slices.SortStableFunc(choices, func(a, b Choice) int { return cmp.Compare(b.Value, a.Value) })
	for i := range choices {
		choices[i].Value = min(max(choices[i].Value, 0), 1)
	}
	return nil
}

// cut returns the favourite and the lines that are worth more samples: none, once one has won.
func (r race) cut(running []int, tallies []tally) []int {
	best := 0.0
	for _, line := range running[1:] {
		tallies[line].estimate(r.deviation, r.variance)
		best = max(best, tallies[line].lead)
	}
	running = slices.DeleteFunc(running, func(line int) bool { return line > 0 && tallies[line].lead+tallies[line].margin < best })
	if len(running) == 2 && tallies[running[1]].lead > tallies[running[1]].margin {
		return running[:1]
	}
	return running
}

// tally compares a line with the favourite, sample by sample.
type tally struct {
	firstLead, samples, sum, squares float64
	// lead is the estimate after those samples, and margin how far that may be out.
	lead, margin float64
}

func (t *tally) add(change float64) {
	t.samples++
	t.sum += change
	t.squares += mul(change, change)
}

// estimate shrinks the mean change by as much as it may be noise.
func (t *tally) estimate(deviation, expectedVariance float64) {
	mean := t.sum / t.samples
	variance := (t.squares - mul(mean, t.sum) + mul(imaginedSamples, expectedVariance)) / (t.samples + imaginedSamples)
	trust := mul(deviation, deviation) / (mul(deviation, deviation) + variance/t.samples)
	t.lead = t.firstLead + mul(trust, mean)
	t.margin = mul(cutDeviations, mul(deviation, math.Sqrt(1-trust)))
}
