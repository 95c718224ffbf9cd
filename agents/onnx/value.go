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
func (f File) ValuesAfterstates() bool {
	_, found := find(inputsOf(f.model.child(modelGraph)), afterstateName)
	return found
}

// Value is Policy for a value network.
func (f File) Value(game env.Game, note func(string)) (value.Model, error) {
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
			values, err := opened.runValue(array[int64]{[]int{rows, set.Items, set.Facts()}, padded})
			return values.data, err
		})
		return func(dst []float64, ends []env.Afterstate) error {
			if err := evaluate(dst, ends); err != nil {
				return usage.Errorf("%s: %.600s", f.path, err)
			}
			return nil
		}
	}
	batchSize, err := f.chooseBatchSize(fixedRows, note, func(batchSize int) (bool, error) {
		return valuesRepeat(someAfterstates(game, afterstates, max(batchSize, batchRows)), batchSize, newEvaluate(batchSize))
	})
	return value.Model{Game: game, Afterstates: afterstates, Digest: f.digest, BatchSize: batchSize, NewEvaluate: func() value.Evaluate { return newEvaluate(batchSize) }}, err
}

// checkValueSignature returns the one size of batch that the model takes, or 0 for any.
func (f File) checkValueSignature(set env.InputSet) (fixedRows int, _ error) {
	graph, shape := f.model.child(modelGraph), []int{0, set.Items, set.Facts()}
	inputs, outputs := inputsOf(graph), tensorsOf(graph.children(graphOutput))
	output, _ := find(outputs, valueOutput)
	switch input, reads := inputs[0], cmp.Or(f.model.entries(modelMetadata)["inputs"], set.Name); {
	case reads != set.Name:
		return 0, fmt.Errorf("it reads the inputs %.60q, and the game has %s; give the `game` that the model is for", reads, set.Name)
	case len(inputs) > 1 || input.element != "int64" || len(input.shape) != 3 || !slices.Equal(input.shape[1:], shape[1:]) || input.shape[0] > maxFixedRows:
		return 0, fmt.Errorf(`its inputs are %s; want only "afterstate" (int64, %s)`, list(inputs), shapeText(shape))
	case output.element != "float32":
		return 0, fmt.Errorf(`its outputs are %s; want "value" (float32, rows)`, list(outputs))
	}
	return inputs[0].shape[0], nil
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

// valuesRepeat values some afterstates in full batches, and then backwards in half ones.
func valuesRepeat(ends []env.Afterstate, batchSize int, evaluate value.Evaluate) (bool, error) {
	var values [2][]float64
	for i, size := range []int{batchSize, (batchSize + 1) / 2} {
		values[i] = make([]float64, len(ends))
		for first := 0; first < len(ends); first += size {
			last := min(first+size, len(ends))
			if err := evaluate(values[i][first:last], ends[first:last]); err != nil {
				return false, err
			}
		}
		slices.Reverse(ends)
	}
	slices.Reverse(values[1])
	return slices.Equal(values[0], values[1]), nil
}
