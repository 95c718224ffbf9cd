package search

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
)

// line is a sequence of actions of which only the last shows a new card.
type line struct {
	actions []env.Action
	// prob is the policy's chance of reaching the line's end, in any order.
	prob float64
	// end is where the line leads on one sampled table, and observation is what the player sees there.
	end         env.State
	observation []uint8
	// legal holds the actions that go on from the end, and logits the policy's for them.
	legal  []env.Action
	logits []float32
}

func (a *agent) newLine() *line {
	if n := len(a.spare) - 1; n >= 0 {
		l := a.spare[n]
		a.spare = a.spare[:n]
		*l = line{actions: l.actions[:0], end: l.end, observation: l.observation, legal: l.legal, logits: l.logits}
		return l
	}
	return &line{end: a.game.NewState(), observation: make([]uint8, len(a.guide.observation))}
}

func (a *agent) release(lines []*line) { a.spare = append(a.spare, lines...) }

// faintest is the least probability, beside the likeliest line's, that is
// worth a look.
const faintest = 1e-5

// propose fills a.lines with the lines that the policy finds likeliest, best
// first, by a beam search. The hidden cards of a.root make no difference,
// as a line ends when one is seen.
func (a *agent) propose(view env.View) error {
	root := a.newLine()
	root.prob = 1
	root.end.CopyFrom(a.root)
	unseen := a.rules.Unseen(view)
	for beam := []*line{root}; len(beam) > 0; {
		floor := faintest * beam[0].prob
		if len(a.lines) == a.Lines {
			floor = max(floor, a.lines[a.Lines-1].prob/4) // other orders may add to it
		} else if len(a.lines) > 0 {
			floor = max(floor, faintest*a.lines[0].prob)
		}
		if err := a.guide.scoreEnds(beam); err != nil {
			return err
		}
		var next []*line
		for _, parent := range beam {
			for _, l := range a.extend(parent, floor) {
				l.end.ViewInto(a.view)
				a.view.Encode(l.observation)
				if l.end.Status() != env.Playing || a.rules.Unseen(a.view) < unseen {
					a.lines = a.merge(a.lines, l)
				} else {
					next = a.merge(next, l)
				}
			}
		}
		a.release(beam)
		beam, a.lines = a.keepLikeliest(next), a.keepLikeliest(a.lines)
	}
	return nil
}

// extend returns a line's continuations by one action, down to a probability.
func (a *agent) extend(parent *line, floor float64) (children []*line) {
	legal := parent.legal
	a.probs = policy.Softmax(a.probs[:0], parent.logits, 1)
	for i, action := range legal {
		prob := a.probs[i]
		if i+1 < len(legal) && a.rules.Alike(action, legal[i+1]) {
			// The likelier of the two stands for both.
			if prob > a.probs[i+1] {
				legal[i+1] = action
			}
			a.probs[i+1] += prob
			continue
		}
		if prob*parent.prob < floor {
			continue
		}
		l := a.newLine()
		l.actions = append(append(l.actions, parent.actions...), action)
		l.prob = float64(prob * parent.prob)
		l.end.CopyFrom(parent.end)
		_, _ = l.end.Apply(action) // it is legal
		children = append(children, l)
	}
	return children
}

// merge adds a line to a list, or its probability to one with the same end.
func (a *agent) merge(lines []*line, l *line) []*line {
	i := slices.IndexFunc(lines, func(other *line) bool { return bytes.Equal(other.observation, l.observation) })
	if i < 0 {
		return append(lines, l)
	}
	if l.prob > lines[i].prob {
		l, lines[i] = lines[i], l
	}
	lines[i].prob += l.prob
	a.spare = append(a.spare, l)
	return lines
}

func (a *agent) keepLikeliest(lines []*line) []*line {
	slices.SortStableFunc(lines, func(x, y *line) int { return cmp.Compare(y.prob, x.prob) })
	kept := min(len(lines), a.Lines)
	a.release(lines[kept:])
	return lines[:kept]
}
