package datasets

import (
	"iter"

	"github.com/patience-rl/patience/env"
)

// Transition is a step with what followed from it, as Q-learning needs it.
type Transition struct {
	// Episode says how the game ended, and whether it was won.
	Episode *Episode
	Step    *Step
	// NextObservation and NextLegal are what the player saw after the action. No
	// action is legal once a game has terminated; one that was only truncated has its position's.
	NextObservation []uint8
	NextLegal       []env.Action
	// Return is the sum of the rewards from this step on.
	Return float64
}

// Transitions streams the steps with their outcomes, checking them as Replay does.
func (d *Dataset) Transitions(game env.Game) iter.Seq2[*Transition, error] {
	return stream(func(yield func(*Transition) error) error {
		var t Transition
		var next env.View
		var earned float64
		return d.replay(game, func(episode *Episode, step *Step, tracer *tracer) error {
			if next == nil {
				next, t.NextObservation = game.NewView(), make([]uint8, tracer.cells)
			}
			if step.Number == 0 {
				earned = 0
			}
			tracer.state.ViewInto(next)
			next.Encode(t.NextObservation)
			t.NextLegal = env.MaskedActions(t.NextLegal[:0], next, tracer.state.Status())
			t.Episode, t.Step, t.Return = episode, step, episode.TotalReward-earned
			earned += step.Reward
			return yield(&t)
		})
	})
}
