// Package onnx plays a model from any framework, through onnxruntime, which it
// loads when it is first needed. docs/models.md has the file's inputs and outputs.
//
// Start at [Read] (file.go). [File.Policy] or [File.Value] matches the model to a
// game (signature.go), and tries it on some positions before any game is played.
package onnx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Suffix ends the name of a model's file.
const Suffix = ".onnx"

// batchRows is enough for the runtime's full speed, and wastes little on the last games of a job.
const batchRows = 64

// network is a loaded file. It is safe for concurrent use.
type network struct {
	signature
	path      string
	session   *session
	batchSize int
}

// File is a model that has been read, but not yet matched to a game.
type File struct {
	file
	path string
}

// Read returns the model at a path.
func Read(path string) (File, error) {
	read, err := readFile(path)
	if err != nil {
		return File{}, usage.Errorf("cannot load %s: %w", path, err)
	}
	return File{read, path}, nil
}

// Game returns the id and the name of the game that it was trained on, if it says.
func (f File) Game() (id, name string) {
	metadata := f.model.entries(modelMetadata)
	return metadata["game"], metadata["game_name"]
}

// open hands the model to the runtime, which is to give it those inputs and ask for those outputs.
func (f File) open(inputs, outputs []string) (*session, error) {
	if _, err := Runtime(); err != nil {
		return nil, fmt.Errorf("cannot play %s: %w; %s", f.path, err, Mend)
	}
	opened, err := newSession(f.model.encode(), inputs, outputs)
	if err != nil {
		return nil, usage.Errorf("onnxruntime refuses %s: %.600s%s", f.path, err, mendFor(f.file, err))
	}
	return opened, nil
}

// Policy returns the model of a file that gives logits, or an error if it does not fit the game.
// Remarks that are not errors go to note.
func (f File) Policy(game env.Game, note func(string)) (_ policy.Model, err error) {
	n := &network{path: f.path}
	if n.signature, err = readSignature(f.model, game); err != nil {
		return policy.Model{}, usage.Mismatchf("%s does not fit: %w", f.path, err)
	}
	inputs, outputs := []string{observationName}, []string{logitsName}
	if n.hasMask {
		inputs = append(inputs, maskName)
	}
	if n.hasValue {
		outputs = append(outputs, valueOutput)
	}
	if n.session, err = f.open(inputs, outputs); err != nil {
		return policy.Model{}, err
	}
	n.batchSize, err = f.chooseBatchSize(n.fixedRows, note, func(batchSize int) (bool, error) {
		n.batchSize = batchSize
		return n.repeatsItself(game)
	})
	return policy.Model{Digest: f.digest, BatchSize: n.batchSize, HasValue: n.hasValue, NewScore: n.newScore}, err
}

func mendFor(refused file, err error) string {
	switch {
	case refused.hasBfloat16:
		return "; it computes in bfloat16, which onnxruntime lacks on a CPU, so export it in float32"
	case strings.Contains(strings.ToLower(err.Error()), "opset"):
		return "; export it again, with opset 18"
	}
	return ""
}

// chooseBatchSize puts positions together only if each scores the same in any company.
// With a model that quantises each batch they do not, and results would depend on the workers.
func (f File) chooseBatchSize(fixedRows int, note func(string), repeatsItself func(batchSize int) (bool, error)) (int, error) {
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

// repeatsItself scores some positions in full batches, and then backwards in half ones.
func (n *network) repeatsItself(game env.Game) (bool, error) {
	first := somePositions(game, max(n.batchSize, batchRows))
	second := slices.Clone(first)
	slices.Reverse(second)
	score := n.newScore(n.batchSize)
	for _, positions := range [][]policy.Position{first, second[:len(second)/2], second[len(second)/2:]} {
		if err := score(positions); err != nil {
			return false, err
		}
	}
	slices.Reverse(second)
	return slices.EqualFunc(first, second, func(a, b policy.Position) bool {
		return slices.Equal(a.Logits, b.Logits) && a.Value == b.Value
	}), nil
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
