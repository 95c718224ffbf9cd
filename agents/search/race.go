package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
)

// Every product here is converted to float64, which rounds it. Some CPUs would
// otherwise fuse it with the next sum, and play other games.

const (
	// priorDeviation is how far, before any sample, a line's chance of a win is
	// expected to lie from what the policy's preference implies.
	priorDeviation = 0.03
	// A line leaves the race when it trails by so many standard deviations.
	cutDeviations = 1.5
	// roundSize is the number of samples between two such cuts.
	roundSize = 8
	// A few imagined samples of this variance steady the estimate of the real one.
	imaginedSamples, imaginedVariance = 4, 0.05
)

// race judges the lines on the same samples, drops those that fall behind, and
// sorts them best first. Each is measured against the policy's favourite.
func (a *agent) race(ctx context.Context, view env.View, rng *env.Rand) error {
	favourite, running := a.lines[0], slices.Clone(a.lines[1:])
	samples, total := 0, 0.0
	for len(running) > 0 && samples < a.Samples {
		for range min(roundSize, a.Samples-samples) {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			view.SampleInto(a.sample, rng)
			if a.States > 0 {
				a.solver.Reset(a.sample)
			}
			reference, err := a.judge(favourite)
			if err != nil {
				return err
			}
			for _, l := range running {
				worth, err := a.judge(l)
				if err != nil {
					return err
				}
				l.add(worth - reference)
			}
			samples++
			total += reference
		}
		running = a.cut(running, favourite)
	}
	for _, l := range a.lines {
		l.value = min(max(total/float64(samples)+l.gain, 0), 1)
	}
	slices.SortStableFunc(a.lines, func(x, y *line) int { return cmp.Compare(y.gain, x.gain) })
	return nil
}

// cut returns the lines that are worth more samples: none, once one has won.
func (a *agent) cut(running []*line, favourite *line) []*line {
	best := 0.0
	for _, l := range running {
		l.estimate(float64(a.Prior * log(l.prob/favourite.prob)))
		best = max(best, l.gain)
	}
	running = slices.DeleteFunc(running, func(l *line) bool { return l.gain+l.margin < best })
	if len(running) == 1 && running[0].gain > running[0].margin {
		return nil
	}
	return running
}

// tally compares a line with the policy's favourite, sample by sample.
type tally struct {
	samples, sum, squares float64
	// gain is the estimated lead over the favourite, and margin how far that may be out.
	gain, margin float64
}

func (t *tally) add(lead float64) {
	t.samples++
	t.sum += lead
	t.squares += float64(lead * lead)
}

// estimate shrinks the mean lead by as much as it may be noise, and adds the
// policy's preference.
func (t *tally) estimate(preference float64) {
	const priorVariance = priorDeviation * priorDeviation
	mean := t.sum / t.samples
	variance := (t.squares - float64(mean*t.sum) + imaginedSamples*imaginedVariance) / (t.samples + imaginedSamples)
	trust := priorVariance / (priorVariance + variance/t.samples)
	t.gain = float64(trust*mean) + preference
	t.margin = float64(cutDeviations * float64(priorDeviation*math.Sqrt(1-trust)))
}

// log stands in for math.Log, whose last bits depend on the CPU. It sums the
// series of 2 artanh((f-1)/(f+1)) for the fraction f of x.
func log(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		// Around 1, so that lines of equal probability tie exactly.
		fraction, exponent = 2*fraction, exponent-1
	}
	z, sum := (fraction-1)/(fraction+1), 0.0
	for n := 31.0; n > 0; n -= 2 {
		sum = float64(sum*float64(z*z)) + 2/n
	}
	return float64(sum*z) + float64(float64(exponent)*math.Ln2)
}
