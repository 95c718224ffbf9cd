// Package agents holds the Agent interface, the record of a game, the loop that
// plays, and the players that need no training. Start at [Agent], and then [Job].
package agents

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/env"
)

// Agent chooses actions. It gets a View and nothing else, and a View holds
// no hidden card. It must carry nothing from one episode to the next, and take
// all its randomness from rng, or results would depend on the workers.
//
// An agent that is also an io.Closer is closed when its worker has finished.
type Agent interface {
	// Act sets d.Action to one of d.Legal.
	Act(view env.View, rng *env.Rand, d *Decision) error
}

// BatchAgent is an Agent that can decide in many games at once, as a network
// on a GPU or behind a pipe wants to. Evaluation and export then play up to
// BatchSize games side by side. An answer must not depend on the other
// questions of its call, or results would depend on the workers.
type BatchAgent interface {
	Agent
	// BatchSize may fall after the first call of ActBatch. The games that have begun keep their slots.
	BatchSize() int
	// ActBatch does what Act would for each of 1 to BatchSize questions.
	ActBatch(questions []Question) error
}

// ActAlone is the Act of a BatchAgent.
func ActAlone(agent BatchAgent, view env.View, rng *env.Rand, d *Decision) error {
	for {
		if err := agent.ActBatch([]Question{{view, rng, d}}); err != nil || !d.Wait {
			return err
		}
		d.pose(d.Legal)
		d.Start = false
	}
}

// BatchFunc makes a BatchAgent of a function that answers up to size questions.
func BatchFunc(size int, act func([]Question) error) BatchAgent { return batchFunc{size, act} }

type batchFunc struct {
	size int
	act  func([]Question) error
}

func (b batchFunc) BatchSize() int { return b.size }

func (b batchFunc) ActBatch(questions []Question) error { return b.act(questions) }

func (b batchFunc) Act(view env.View, rng *env.Rand, d *Decision) error {
	return ActAlone(b, view, rng, d)
}

// Batched returns any agent as a BatchAgent. One that is none takes batches of one.
func Batched(agent Agent) BatchAgent {
	if batched, ok := agent.(BatchAgent); ok {
		return batched
	}
	return BatchFunc(1, func(q []Question) error { return agent.Act(q[0].View, q[0].Rand, q[0].Decision) })
}

// Question is the arguments of one call of Act.
type Question struct {
	View env.View
	Rand *env.Rand
	*Decision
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
	// GiveUp ends an evaluation's game as lost, in place of any Action.
	GiveUp bool
	// Wait, from a BatchAgent, leaves the game as it is until the next call.
	Wait bool
	// BadReply counts a reply that named no legal move. With GiveUp, the game ends as env.BadReplies.
	BadReply bool
	// CutOff says that the bad reply was stopped at a token limit.
	CutOff bool

	// Slot and Start are given, for an agent with a memory. A game keeps its
	// slot, a number below BatchSize, to its end. Start marks its first step.
	Slot  int
	Start bool

	ctx context.Context
}

// Ask puts a view, which must have a legal action, to an agent.
func (d *Decision) Ask(agent Agent, view env.View, rng *env.Rand) error {
	d.pose(view.Legal(d.Legal[:0]))
	return agent.Act(view, rng, d)
}

func (d *Decision) pose(legal []env.Action) {
	d.Legal, d.Probs, d.Values = legal, d.Probs[:0], d.Values[:0]
	d.GiveUp, d.Wait, d.BadReply, d.CutOff = false, false, false, false
}

// SetContext sets the context that Context returns.
func (d *Decision) SetContext(ctx context.Context) { d.ctx = ctx }

// Context ends when the answer is no longer wanted. An agent that thinks for
// long should then give up, and return its cause.
func (d *Decision) Context() context.Context {
	if d.ctx == nil {
		return context.Background()
	}
	return d.ctx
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

// Player is a labelled maker of agents: each worker calls New for its own.
type Player struct {
	// Name is its label in results, which people share: keep it short, and free of secrets.
	Name string
	New  func() Agent
	// Digest stands for all that decides how the agents play, such as their weights
	// and options. Without one, a stored result knows the player by its answers.
	Digest string
	// Version, if set, returns the version that an agent outside the program has given in an answer, or "".
	Version func() string
	// Kind is the name of an agent that comes with Patience, such as "search", or else KindFile or KindExec. It is "" for your own.
	Kind string
	// Recipe, if set, is the --agent that gives anyone the same player.
	Recipe string
	// Serial has one agent play all games, whatever the number of workers.
	Serial bool
}

// Shared returns the Player of an agent that is safe for concurrent use.
func Shared(name string, agent Agent) Player {
	return Player{Name: name, New: func() Agent { return agent }}
}
