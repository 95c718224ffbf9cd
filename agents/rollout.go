package agents

import (
	"context"
	"fmt"

	"github.com/patience-rl/patience/env"
)

// Episode is how one game went.
type Episode struct {
	Number      int64
	Status      env.Status
	Steps       int
	Placed      int
	TotalReward float64
}

// Won reports whether the game was won.
func (e Episode) Won() bool { return e.Status == env.Won }

// Observer follows an episode, to record it. It sees the whole table, and must
// not change it.
type Observer interface {
	// Before is called once the agent has chosen, and before its action is
	// checked and taken.
	Before(state env.State, view env.View, d *Decision)
	// After is called once the action has been taken.
	After(state env.State, reward float64)
}

// Runner plays episodes with one agent, on one goroutine. Evaluation and
// export both play through it, so they agree.
type Runner struct {
	// Observer may be nil.
	Observer Observer

	agent    Agent
	seed     uint64
	state    env.State
	view     env.View
	deal     env.Deal
	rng      env.Rand
	decision Decision
}

// NewRunner returns a Runner whose agent's randomness depends on seed and the
// episode's number alone.
func NewRunner(game env.Game, agent Agent, seed uint64) *Runner {
	return &Runner{
		agent: agent, seed: seed, state: game.NewState(), view: game.NewView(), deal: game.Spec().NewDeal(),
		decision: Decision{Legal: make([]env.Action, 0, 64), Probs: make([]float32, 0, 64)},
	}
}

// agentsKey sets the agents' generators apart from those of deals.
const agentsKey = 0x6167656e7473

// EpisodeRand returns the generator that an agent gets for an episode.
func EpisodeRand(seed uint64, episode int64) env.Rand {
	return env.NewRand(agentsKey, seed, uint64(episode))
}

// Play plays the i-th of deals to its end, or until ctx ends.
func (r *Runner) Play(ctx context.Context, deals env.Deals, i int) (Episode, error) {
	episode := Episode{Number: deals.Number(i)}
	r.rng = EpisodeRand(r.seed, episode.Number)
	deals.Fill(r.deal, i)
	err := r.state.Reset(r.deal)
	if err == nil {
		err = r.playOut(ctx, &episode)
	}
	if err != nil {
		return episode, fmt.Errorf("episode %d: %w", episode.Number, err)
	}
	episode.Placed = r.state.Placed()
	return episode, nil
}

// stepsBetweenChecks keeps a look at the context out of most steps.
const stepsBetweenChecks = 16

func (r *Runner) playOut(ctx context.Context, episode *Episode) error {
	state, view, d := r.state, r.view, &r.decision
	for ; episode.Status == env.Playing; episode.Status = state.Status() {
		if episode.Steps%stepsBetweenChecks == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		state.ViewInto(view)
		if err := d.Ask(r.agent, view, &r.rng); err != nil {
			return err
		}
		if r.Observer != nil {
			r.Observer.Before(state, view, d)
		}
		reward, err := state.Apply(d.Action)
		if err != nil {
			return fmt.Errorf("step %d: %w", episode.Steps, err)
		}
		if r.Observer != nil {
			r.Observer.After(state, reward)
		}
		episode.Steps++
		episode.TotalReward += reward
	}
	return nil
}

// Deal returns the deal of the latest episode, until the next.
func (r *Runner) Deal() env.Deal { return r.deal }
