package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// afterstateName is the one input of a value network.
const afterstateName = "afterstate"

// ValuesAfterstates reports whether the file is a value network, and so for Value and not for Policy.
func (f *File) ValuesAfterstates() bool {
	_, found := f.inputs.find(afterstateName)
	return found
}

// Value is Policy for a value network.
func (f *File) Value(game env.Game, note func(string)) (value.Model, error) {
	afterstates, err := env.FindAfterstates(game)
	if err != nil {
		return value.Model{}, err
	}
	set := afterstates.InputSet
	fixedRows, err := f.checkValueSignature(set)
	if err != nil {
		return value.Model{}, usage.Mismatchf("%s does not fit %s: %w", f.path, game.Spec().Name, err)
	}
	opened, err := f.open([]string{afterstateName}, []string{valueOutput})
	if err != nil {
		return value.Model{}, err
	}
	newEvaluate := func(batchSize int) value.Evaluate {
		rows := max(batchSize, fixedRows)
		evaluate := value.Padded(set, rows, func(padded []int64) ([]float32, error) {
			outputs, err := opened.run(array[int64]{[]int{rows, set.Items, set.Facts()}, padded})
			if err != nil {
				return nil, err
			}
			return outputs[0].data, nil
		})
		return func(dst []float64, ends []env.Afterstate) error {
			if err := evaluate(dst, ends); err != nil {
				return usage.Errorf("%s: %.600s", f.path, err)
			}
			return nil
		}
	}
	batchSize, err := f.chooseBatchSize(fixedRows, note, func(batchSize int) (bool, error) {
		evaluate := newEvaluate(batchSize)
		return repeats(someAfterstates(game, afterstates, max(batchSize, batchRows)), batchSize, func(batch []env.Afterstate) ([]float64, error) {
			values := make([]float64, len(batch))
			return values, evaluate(values, batch)
		})
	})
	return value.Model{Game: game, Afterstates: afterstates, Digest: f.digest, BatchSize: batchSize, NewEvaluate: func() value.Evaluate { return newEvaluate(batchSize) }}, err
}

// checkValueSignature returns the one size of batch that the model takes, or 0 for any.
func (f *File) checkValueSignature(set env.InputSet) (fixedRows int, _ error) {
	shape := []int{0, set.Items, set.Facts()}
	output, _ := f.outputs.find(valueOutput)
	switch input, reads := f.inputs[0], cmp.Or(f.Metadata["inputs"], set.Name); {
	case reads != set.Name:
		return 0, fmt.Errorf("it reads the inputs %.60q, and the game has %s; give the `game` that the model is for", reads, set.Name)
	case len(f.inputs) > 1 || input.element != "int64" || len(input.shape) != 3 || !slices.Equal(input.shape[1:], shape[1:]) || input.shape[0] > maxFixedRows:
		return 0, fmt.Errorf(`its inputs are %s; want only "afterstate" (int64, %s)`, f.inputs, shapeText(shape))
	case output.element != "float32":
		return 0, fmt.Errorf(`its outputs are %s; want "value" (float32, rows)`, f.outputs)
	}
	return f.inputs[0].shape[0], nil
}

// someAfterstates returns those of the first line of some positions.
func someAfterstates(game env.Game, afterstates env.Afterstates, count int) (ends []env.Afterstate) {
	lister := afterstates.NewLister()
	for _, p := range somePositions(game, count) {
		end := afterstates.NewAfterstate()
		lister.List(p.View, 1)
		lister.End(end, 0)
		if !end.Final() {
			ends = append(ends, end)
		}
	}
	return ends
}
