// Package value plays any game that has afterstates (env.Afterstater) by a model
// of what each is worth. Start at [Model], and then [Ranker]. [Network] is the
// built-in model, which `train td` trains.
package value

import (
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Model is anything that values the afterstates of one game: a [Network], an
// ONNX file, a gotch module or a Python function. It can play, and can lead the search.
type Model struct {
	// Game is the game whose reward it has learnt. It can play one that differs only in its reward.
	Game        env.Game
	Afterstates env.Afterstates
	// Digest stands for all that decides its values.
	Digest string
	// BatchSize is how many afterstates it is best given at once.
	BatchSize int
	// GoodEnough, unless it is 0, is a value at which it is shown no later line of a position.
	GoodEnough float64
	// NewEvaluate returns a function for one goroutine.
	NewEvaluate func() Evaluate
}

// Evaluate sets dst to the reward still to come after each of 1 to BatchSize afterstates,
// none of them final. A value must not depend on the others of its call.
type Evaluate func(dst []float64, ends []env.Afterstate) error

// Padded returns an Evaluate for a user's network, which reads inputs as env.PadInputs writes them. With rows above 0,
// run always gets that many, as the last bits of a matrix product depend on its size. The spare ones are left from earlier calls.
func Padded[Row int16 | int64](set env.InputSet, rows int, run func(inputs []Row) ([]float32, error)) Evaluate {
	inputs, size := set.NewInputs(), set.Items*set.Facts()
	padded := make([]Row, rows*size)
	return func(dst []float64, ends []env.Afterstate) error {
		count := max(rows, len(ends))
		padded = slices.Grow(padded[:0], count*size)[:count*size]
		for i, end := range ends {
			end.Inputs(inputs)
			env.PadInputs(padded[i*size:][:size], set, inputs)
		}
		values, err := run(padded)
		if err != nil {
			return err
		}
		if len(values) != count {
			return usage.Errorf("it gave %d values, want one for each of %d afterstates", len(values), count)
		}
		for i := range dst {
			dst[i] = float64(values[i])
			if math.IsNaN(dst[i]) || math.IsInf(dst[i], 0) {
				return usage.Errorf("it gave %v as a value, want a finite number", dst[i])
			}
		}
		return nil
	}
}
