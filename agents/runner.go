package agents

import (
	"context"
	"fmt"

	"github.com/patience-rl/patience/env"
)

// Runner plays one game at a time with one agent, on one goroutine.
type Runner struct {
	agent    Agent
	seed     uint64
	spec     env.Spec
	state    env.State
	view     env.View
	deal     env.Deal
	rng      env.Rand
	decision Decision
	episode  Episode
}

// NewRunner returns a Runner whose agent's randomness depends on seed and the
// episode's number alone.
func NewRunner(game env.Game, agent Agent, seed uint64) *Runner {
	return &Runner{
		agent: agent, seed: seed, state: game.NewState(), view: game.NewView(), spec: game.Spec(),
		decision: Decision{Legal: make([]env.Action, 0, 64), Probs: make([]float32, 0, 64)},
	}
}

// agentsKey sets the agents' generators apart from those of deals.
const agentsKey = 0x6167656e7473

// EpisodeRand returns the generator that an agent gets for an episode.
func EpisodeRand(seed uint64, episode int64) env.Rand {
	return env.NewRand(agentsKey, seed, uint64(episode))
}

// Play plays the i-th of deals to its end, or until ctx ends. The episode's
// Actions last until the next call.
func (r *Runner) Play(ctx context.Context, deals env.Deals, i int) (Episode, error) {
	err := r.begin(ctx, deals, i)
	if err == nil {
		err = r.fault(r.takeSteps(true))
	}
	return r.episode, err
}

// begin lays out the i-th of deals.
func (r *Runner) begin(ctx context.Context, deals env.Deals, i int) error {
	r.episode = Episode{Number: deals.Number(i), Actions: r.episode.Actions[:0], Probs: r.episode.Probs[:0]}
	r.rng = EpisodeRand(r.seed, r.episode.Number)
	r.decision.Start, r.decision.ctx = true, ctx
	// A list may be of positions, which need more room than deals.
	if deals.Split() == "" || len(r.deal) != len(r.spec.Cards) {
		r.deal = deals.NewDeal(r.spec)
	}
	deals.Fill(r.deal, i)
	return r.fault(env.Start(r.state, r.deal))
}

// question returns the next question for the agent.
func (r *Runner) question() Question {
	r.state.ViewInto(r.view)
	r.decision.pose(r.view.Legal(r.decision.Legal[:0]))
	return Question{r.view, &r.rng, &r.decision}
}

// stepsBetweenChecks keeps a look at the context out of most steps.
const stepsBetweenChecks = 16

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
			r.giveUp()
			break
		}
		reward, err := state.Apply(d.Action)
		if err != nil {
			return fmt.Errorf("step %d: %w", episode.Steps, err)
		}
		d.Start = false
		episode.Actions = append(episode.Actions, d.Action)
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

func (r *Runner) giveUp() {
	if r.decision.BadReply {
		r.episode.Status = env.BadReplies
		return
	}
	r.episode.Steps++
	r.episode.Status = env.Abandoned
}

func (r *Runner) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("episode %d: %w", r.episode.Number, err)
}
