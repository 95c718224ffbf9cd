package search

import (
	"hash/maphash"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
)

// undecided is the worth of a table that outlasts the solver's budget.
const undecided = 0.25

// judge plays a line on the sampled table, and says from 0 to 1 how it stands.
func (a *agent) judge(l *line) float64 {
	a.state.CopyFrom(a.sample)
	for _, action := range l.actions {
		_, _ = a.state.Apply(action) // legal on every table that fits the view
	}
	for step := 0; step < a.Playout && a.state.Status() == env.Playing; step++ {
		action, _, _ := a.askPolicy()
		_, _ = a.state.Apply(action)
	}
	if a.States == 0 || a.state.Status() != env.Playing {
		return a.estimate()
	}
	return a.solve()
}

// solve says whether the table can be won with every card known.
func (a *agent) solve() float64 {
	switch a.solver.SolveLater(a.state, int64(a.States)).Verdict {
	case solver.Winnable:
		return 1
	case solver.Unwinnable:
		return 0
	}
	return undecided
}

// estimate returns the policy's value of the table. It learnt values only where
// it had a choice, so the game goes on to the next one.
func (a *agent) estimate() float64 {
	for a.state.Status() == env.Playing {
		action, value, hasChoice := a.askPolicy()
		if hasChoice {
			return value
		}
		_, _ = a.state.Apply(action)
	}
	if a.state.Status() == env.Won {
		return 1
	}
	return 0
}

// advice is the policy's best action and its value, for the observation with that hash.
type advice struct {
	hash   uint64
	value  float32
	action env.Action
}

// rememberedAdvice spares the network the positions that many samples share.
const rememberedAdvice = 1 << 14

var hashSeed = maphash.MakeSeed()

// askPolicy returns the policy's best action on the table that is being judged.
func (a *agent) askPolicy() (action env.Action, value float64, hasChoice bool) {
	a.legal = a.state.Legal(a.legal[:0])
	if len(a.legal) == 1 {
		return a.legal[0], 0, false
	}
	a.state.ViewInto(a.view)
	a.view.Encode(a.observation)
	hash := maphash.Bytes(hashSeed, a.observation)
	known := &a.advice[hash%rememberedAdvice]
	if known.hash != hash {
		scores, values := a.scorer.Score(a.view, a.legal)
		best := policy.Best(scores)
		*known = advice{hash, values[best], a.legal[best]}
	}
	return known.action, float64(known.value), true
}
