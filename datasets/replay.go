package datasets

import (
	"iter"

	"github.com/patience-rl/patience/env"
)

// Position is a step, with the view that the agent had.
type Position struct {
	Episode *Episode
	Step    *Step
	View    env.View
}

// Replay streams the steps and takes their actions in game, so that any
// inputs can be worked out from each View. A step that breaks the rules is an
// error. The game must have the dataset's id.
func (d *Dataset) Replay(game env.Game) iter.Seq2[*Position, error] {
	return stream(func(yield func(*Position) error) error {
		var position Position
		return d.checkGames(game, func(episode *Episode, step *Step, tracer *tracer) error {
			position = Position{episode, step, tracer.view}
			return yield(&position)
		})
	})
}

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
		return d.checkGames(game, func(episode *Episode, step *Step, tracer *tracer) error {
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
