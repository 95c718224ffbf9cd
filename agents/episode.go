package agents

import (
	"fmt"
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
)

// Episode is the record of one played game. With its deal, it is all that an
// evaluation, a trace or a dataset is made from.
type Episode struct {
	// Number is its deal's.
	Number      int64
	Status      env.Status
	Steps       int
	Placed      int
	TotalReward float64
	// BadReplies counts those of a player by text that named no legal move, and CutOffReplies those of them that were cut off.
	BadReplies, CutOffReplies int

	// Actions are those that the agent chose.
	Actions []env.Action
	// Probs has the chance that it had of taking each. Values has its estimates for
	// the legal actions of each step, up to the last step that had any.
	Probs  []float32
	Values [][]float32
}

// Won reports whether the game was won.
func (e Episode) Won() bool { return e.Status == env.Won }

// ValuesAt returns the agent's estimate for each legal action of a step, if it gave any.
func (e Episode) ValuesAt(step int) []float32 {
	if step >= len(e.Values) {
		return nil
	}
	return e.Values[step]
}

// AddEstimates adds the next step's chance and values, if they are sound for that many legal actions.
func (e *Episode) AddEstimates(legal int, prob float32, values []float32) error {
	step := len(e.Probs)
	if err := CheckEstimates(legal, prob, values); err != nil {
		return fmt.Errorf("step %d: %w", step, err)
	}
	if step == limits.EpisodeSteps {
		return fmt.Errorf("step %d: a dataset's episodes have at most %d steps", step, limits.EpisodeSteps)
	}
	e.Probs = append(e.Probs, prob)
	if len(values) > 0 {
		e.Values = append(e.Values, make([][]float32, step-len(e.Values))...)
		e.Values = append(e.Values, slices.Clone(values))
	}
	return nil
}

// CheckEstimates tests what can be known of an agent's figures without the agent.
func CheckEstimates(legal int, prob float32, values []float32) error {
	const rounding = 1e-4
	if !(prob > 0 && prob < 1+rounding) || legal == 1 && prob < 1-rounding {
		return fmt.Errorf("action_prob is %v with %d legal actions, want a chance above 0, and 1 for an only action", prob, legal)
	}
	if len(values) != 0 && len(values) != legal {
		return fmt.Errorf("action_values has %d values, want none, or one for each of %d legal actions", len(values), legal)
	}
	for _, value := range values {
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return fmt.Errorf("action_values holds %v, want finite numbers", value)
		}
	}
	return nil
}
