// Package onnx plays a model from any framework, through onnxruntime, which it
// loads when it is first needed. docs/models.md has the file's inputs and outputs.
//
// Start at [Read] (file.go). [File.Policy] (policy.go) or [File.Value] (value.go) matches
// the model to a game, and tries it on some positions before any game is played.
package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Suffix ends the name of a model's file.
const Suffix = ".onnx"

const (
	// batchRows is enough for the runtime's full speed, and wastes little on the last games of a job.
	batchRows = 64
	// maxFixedRows bounds the batch of a model that takes only one size.
	maxFixedRows = 4096
)

// ErrNoRuntime is wrapped by the error of a program that has no onnxruntime to load.
var ErrNoRuntime = errors.New("onnxruntime is missing")

// Mend says how to get a program that plays ONNX files.
const Mend = "run `make install` in the source, or `pip install './python[onnx]'` and use its program"

// Runtime loads onnxruntime, once, and returns its version and its library's path.
var Runtime = sync.OnceValues(start)

// open hands the model to the runtime, which is to give it those inputs and ask for those outputs.
func (f *File) open(inputs, outputs []string) (*session, error) {
	if _, err := Runtime(); err != nil {
		return nil, fmt.Errorf("cannot play %s: %w; %s", f.path, err, Mend)
	}
	opened, err := newSession(f.model.encode(), inputs, outputs)
	mend := ""
	switch {
	case err == nil:
		return opened, nil
	case f.hasBfloat16:
		mend = "; it computes in bfloat16, which onnxruntime lacks on a CPU, so export it in float32"
	case strings.Contains(strings.ToLower(err.Error()), "opset"):
		mend = "; export it again, with opset 18"
	}
	return nil, usage.Errorf("onnxruntime refuses %s: %.600s%s", f.path, err, mend)
}

// chooseBatchSize puts positions together only if each scores the same in any company.
// With a model that quantises each batch they do not, and results would depend on the workers.
func (f *File) chooseBatchSize(fixedRows int, note func(string), repeatsItself func(batchSize int) (bool, error)) (int, error) {
	batchSize := cmp.Or(fixedRows, batchRows)
	if same, err := repeatsItself(batchSize); same || err != nil {
		return batchSize, err
	}
	if same, err := repeatsItself(1); err != nil {
		return 0, err
	} else if !same {
		return 0, usage.Errorf("%s scores one position in two ways; export it with no dropout or sampling, and sample with the option temperature", f.path)
	}
	note(f.path + ": a row's outputs depend on the other rows, so it is given one position at a time")
	return 1, nil
}

// repeats runs some rows in full batches, and then backwards in half ones. It reports whether each gave the same outputs.
func repeats[Row any, Output comparable](rows []Row, batchSize int, run func(batch []Row) ([]Output, error)) (bool, error) {
	var outputs [2][]Output
	for turn, size := range []int{batchSize, (batchSize + 1) / 2} {
		for batch := range slices.Chunk(rows, size) {
			more, err := run(batch)
			if err != nil {
				return false, err
			}
			outputs[turn] = append(outputs[turn], more...)
		}
		slices.Reverse(rows)
	}
	slices.Reverse(outputs[1])
	return slices.Equal(outputs[0], outputs[1]), nil
}

// somePositions plays at random.
func somePositions(game env.Game, count int) (positions []policy.Position) {
	state, deal, rng := game.NewState(), make(env.Deal, len(game.Spec().Cards)), env.NewRand()
	for number := int64(0); len(positions) < count; number++ {
		env.Train.Fill(deal, number)
		_ = state.Reset(deal) // a split's deals are sound
		for state.Status() == env.Playing && len(positions) < count {
			p := policy.Position{View: game.NewView(), Legal: state.Legal(nil)}
			state.ViewInto(p.View)
			positions = append(positions, p)
			_, _ = state.Apply(p.Legal[rng.IntN(len(p.Legal))])
		}
	}
	return positions
}
