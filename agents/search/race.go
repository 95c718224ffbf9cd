package search

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Every product here is converted to float64, which rounds it. Some CPUs would
// otherwise fuse it with the next sum, and play other games.

const (
	// A line leaves the race when it trails by so many standard deviations.
	cutDeviations = 1.5
	// A few imagined samples of this variance steady the estimate of the real one.
	imaginedSamples, imaginedVariance = 4, 0.05
)

// race judges lines on the same samples, and drops those that fall behind.
// Each is measured against the first, the favourite.
type race struct {
	// samples is the most that it draws, and roundSize how many between two cuts.
	samples, roundSize int
	// deviation is how far, before any sample, a line's lead is expected to lie from its preference.
	deviation float64
	// preferences holds each line's expected lead.
	preferences []float64

	sample func(number int)
	judge  func(line int) (float64, error)
}

// run returns the lines' tallies, the best first, and the favourite's mean worth.
func (r race) run(ctx context.Context) (_ []*tally, reference float64, _ error) {
	tallies := make([]*tally, len(r.preferences))
	for i, preference := range r.preferences {
		tallies[i] = &tally{line: i, preference: preference}
	}
	samples := 0
	for running := slices.Clone(tallies[1:]); samples < r.samples && (len(running) > 0 || samples == 0); running = r.cut(running) {
		for range min(r.roundSize, r.samples-samples) {
			if ctx.Err() != nil {
				return nil, 0, context.Cause(ctx)
			}
			r.sample(samples)
			favourite, err := r.judge(0)
			if err != nil {
				return nil, 0, err
			}
			for _, t := range running {
				worth, err := r.judge(t.line)
				if err != nil {
					return nil, 0, err
				}
				t.add(worth - favourite)
			}
			samples++
			reference += favourite
		}
	}
	slices.SortStableFunc(tallies, func(x, y *tally) int { return cmp.Compare(y.gain, x.gain) })
	return tallies, reference / float64(samples), nil
}

// cut returns the lines that are worth more samples: none, once one has won.
func (r race) cut(running []*tally) []*tally {
	best := 0.0
	for _, t := range running {
		t.estimate(r.deviation)
		best = max(best, t.gain)
	}
	running = slices.DeleteFunc(running, func(t *tally) bool { return t.gain+t.margin < best })
	if len(running) == 1 && running[0].gain > running[0].margin {
		return nil
	}
	return running
}

// tally compares a line with the favourite, sample by sample.
type tally struct {
	line                              int
	preference, samples, sum, squares float64
	// gain is the estimated lead over the favourite, and margin how far that may be out.
	gain, margin float64
}

func (t *tally) add(lead float64) {
	t.samples++
	t.sum += lead
	t.squares += float64(lead * lead)
}

// estimate shrinks the mean lead by as much as it may be noise, and adds the preference.
func (t *tally) estimate(deviation float64) {
	priorVariance := float64(deviation * deviation)
	mean := t.sum / t.samples
	variance := (t.squares - float64(mean*t.sum) + imaginedSamples*imaginedVariance) / (t.samples + imaginedSamples)
	trust := priorVariance / (priorVariance + variance/t.samples)
	t.gain = float64(trust*mean) + t.preference
	t.margin = float64(cutDeviations * float64(deviation*math.Sqrt(1-trust)))
}

// chance is the line's, given the favourite's.
func (t *tally) chance(favourite float64) float64 { return min(max(favourite+t.gain, 0), 1) }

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
