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
	episode  Episode
	actions  []env.Action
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
	err := r.Begin(ctx, deals, i)
	if err == nil {
		err = r.fault(r.takeSteps(true))
	}
	return r.episode, err
}

// stepsBetweenChecks keeps a look at the context out of most steps.
const stepsBetweenChecks = 16

// Begin, Question and Advance are the parts of Play, for a caller that plays
// several games side by side. Begin lays out the i-th of deals.
func (r *Runner) Begin(ctx context.Context, deals env.Deals, i int) error {
	r.episode, r.actions = Episode{Number: deals.Number(i)}, r.actions[:0]
	r.rng = EpisodeRand(r.seed, r.episode.Number)
	r.decision.Start, r.decision.ctx = true, ctx
	deals.Fill(r.deal, i)
	return r.fault(r.state.Reset(r.deal))
}

// Question returns the next question for the agent.
func (r *Runner) Question() Question {
	r.state.ViewInto(r.view)
	r.decision.pose(r.view.Legal(r.decision.Legal[:0]))
	return Question{r.view, &r.rng, &r.decision}
}

// Advance takes the action that answers the question.
func (r *Runner) Advance() error { return r.fault(r.takeSteps(false)) }

// takeSteps asks the agent and acts until the game ends, or else only takes the
// action that has been chosen. It is one loop, as a call for each step slows random play by a fifth.
func (r *Runner) takeSteps(toTheEnd bool) error {
	state, view, d, episode := r.state, r.view, &r.decision, &r.episode
	for episode.Status == env.Playing {
		if toTheEnd {
			if episode.Steps%stepsBetweenChecks == 0 && d.ctx.Err() != nil {
				return context.Cause(d.ctx)
			}
			state.ViewInto(view)
			d.pose(view.Legal(d.Legal[:0]))
			if err := r.agent.Act(view, &r.rng, d); err != nil {
				return err
			}
		}
		if d.GiveUp {
			episode.Steps++
			episode.Status = env.Abandoned
			break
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
		r.actions = append(r.actions, d.Action)
		d.Start = false
		episode.Steps++
		episode.TotalReward += reward
		episode.Status = state.Status()
		if !toTheEnd && episode.Status == env.Playing {
			return nil
		}
	}
	episode.Placed = state.Placed()
	return nil
}

func (r *Runner) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("episode %d: %w", r.episode.Number, err)
}

// Episode returns how the latest episode stands.
func (r *Runner) Episode() Episode { return r.episode }

// Deal returns the deal of the latest episode, until the next.
func (r *Runner) Deal() env.Deal { return r.deal }

// Actions returns the actions of the latest episode, until the next.
func (r *Runner) Actions() []env.Action { return r.actions }
