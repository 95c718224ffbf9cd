package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
)

const (
	// spread is how far, before any sample, a line's chance of a win is
	// expected to lie from what the policy's preference implies.
	spread = 0.03
	// A line leaves the race when it trails by so many standard deviations.
	doubt = 1.5
	// roundSize is the number of samples between two such cuts.
	roundSize = 8
	// A few imagined samples of this variance steady the estimate of the real one.
	imaginedSamples, imaginedVariance = 4, 0.05
	// undecided is the worth of a table that outlasts the solver's budget.
	undecided = 0.25
)

// tally compares a line with the policy's favourite, sample by sample.
type tally struct {
	samples, sum, squares float64
	// gain is the estimated lead over the favourite, and deviation its error.
	gain, deviation float64
}

func (t *tally) add(lead float64) {
	t.samples, t.sum, t.squares = t.samples+1, t.sum+lead, t.squares+lead*lead
}

// estimate shrinks the mean lead by as much as it may be noise, and adds the
// policy's preference.
func (t *tally) estimate(preference float64) {
	mean := t.sum / t.samples
	variance := (t.squares - mean*t.sum + imaginedSamples*imaginedVariance) / (t.samples + imaginedSamples)
	trust := spread * spread / (spread*spread + variance/t.samples)
	t.gain, t.deviation = trust*mean+preference, spread*math.Sqrt(1-trust)
}

// race judges the lines on the same samples, drops those that fall behind, and
// sorts them best first.
func (a *agent) race(view env.View, rng *env.Rand) {
	favourite, running := a.lines[0], slices.Clone(a.lines[1:])
	samples, total := 0, 0.0
	for len(running) > 0 && samples < a.Samples {
		for range min(roundSize, a.Samples-samples) {
			view.SampleInto(a.sample, rng)
			a.solver.Reset(a.sample)
			reference := a.judge(favourite)
			for _, l := range running {
				l.add(a.judge(l) - reference)
			}
			samples, total = samples+1, total+reference
		}
		running = a.cut(running, favourite)
	}
	for _, l := range a.lines {
		l.value = min(max(total/float64(samples)+l.gain, 0), 1)
	}
	slices.SortStableFunc(a.lines, func(x, y *line) int { return cmp.Compare(y.gain, x.gain) })
}

// cut returns the lines that are worth more samples: none, once one has won.
func (a *agent) cut(running []*line, favourite *line) []*line {
	best := 0.0
	for _, l := range running {
		l.estimate(a.Prior * math.Log(l.prob/favourite.prob))
		best = max(best, l.gain)
	}
	running = slices.DeleteFunc(running, func(l *line) bool { return l.gain+doubt*l.deviation < best })
	if len(running) == 1 && running[0].gain > doubt*running[0].deviation {
		return nil
	}
	return running
}

// judge plays a line on the sampled table, and says from 0 to 1 how it stands.
func (a *agent) judge(l *line) float64 {
	a.state.CopyFrom(a.sample)
	for _, action := range l.actions {
		_, _ = a.state.Apply(action) // legal on every table that fits the view
	}
	for step := 0; a.state.Status() == env.Playing; step++ {
		if step == a.Playout && a.States > 0 {
			return worthOf(a.solver.SolveLater(a.state, int64(a.States)).Verdict)
		}
		a.state.ViewInto(a.view)
		a.legal = a.view.Legal(a.legal[:0])
		best := 0
		// The policy learnt values only where it had a choice.
		if len(a.legal) > 1 {
			scores, values := a.scorer.Score(a.view, a.legal)
			if best = policy.Best(scores); step >= a.Playout {
				return float64(values[best])
			}
		}
		_, _ = a.state.Apply(a.legal[best])
	}
	if a.state.Status() == env.Won {
		return 1
	}
	return 0
}

func worthOf(verdict solver.Verdict) float64 {
	switch verdict {
	case solver.Winnable:
		return 1
	case solver.Unwinnable:
		return 0
	}
	return undecided
}
