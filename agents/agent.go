// Package agents holds the Agent interface, the loop that plays episodes, and
// the players that need no training.
package agents

import (
	"slices"

	"github.com/patience-rl/patience/env"
)

// Agent chooses actions. It gets a View and nothing else, so it cannot read a
// hidden card. It must carry nothing from one episode to the next, and take
// all its randomness from rng, or results would depend on the workers.
type Agent interface {
	// Act sets d.Action to one of d.Legal.
	Act(view env.View, rng *env.Rand, d *Decision) error
}

// Decision is the question put to an agent, and its answer. The slices are
// reused: agents append to Probs and Values, which start empty.
type Decision struct {
	// Legal is given: the view's legal actions, in ascending order.
	Legal []env.Action

	Action env.Action
	// Probs is the chance that the agent had of taking each legal action.
	// Empty means that it was certain to take Action.
	Probs []float32
	// Values, if not empty, estimates each legal action's chance of a win.
	Values []float32
}

// Ask puts a view, which must have a legal action, to an agent.
func (d *Decision) Ask(agent Agent, view env.View, rng *env.Rand) error {
	d.Legal, d.Probs, d.Values = view.Legal(d.Legal[:0]), d.Probs[:0], d.Values[:0]
	return agent.Act(view, rng, d)
}

// Prob returns the chance that the agent had of taking Action.
func (d *Decision) Prob() float32 {
	if i := slices.Index(d.Legal, d.Action); i >= 0 && i < len(d.Probs) {
		return d.Probs[i]
	}
	return 1
}

// Func makes an Agent of a function.
type Func func(view env.View, rng *env.Rand, d *Decision) error

// Act calls f.
func (f Func) Act(view env.View, rng *env.Rand, d *Decision) error { return f(view, rng, d) }

// Player is a named maker of agents: each worker calls New for its own.
type Player struct {
	Name string
	New  func() Agent
}

// Shared returns the Player of an agent that is safe for concurrent use.
func Shared(name string, agent Agent) Player {
	return Player{Name: name, New: func() Agent { return agent }}
}
