// Package onnx plays a model from any framework, through onnxruntime, which it
// loads when it is first needed. docs/models.md has the file's inputs and outputs.
//
// Start at [Load]. It reads the file (file.go), matches it to the game
// (signature.go), and tries it on some positions before any game is played.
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

// Load returns the model in a file, or an error if it does not fit the game.
// Remarks that are not errors go to note.
func Load(game env.Game, path string, note func(string)) (policy.Model, error) {
	file, err := readFile(path)
	if err != nil {
		return policy.Model{}, usage.Errorf("cannot load %s: %w", path, err)
	}
	n := &network{path: path}
	if n.signature, err = readSignature(file.model, game); err != nil {
		return policy.Model{}, usage.Mismatchf("%s does not fit: %w", path, err)
	}
	if _, err := Runtime(); err != nil {
		return policy.Model{}, fmt.Errorf("cannot play %s: %w; %s", path, err, Mend)
	}
	if n.session, err = newSession(file.model.encode(), n.signature); err != nil {
		return policy.Model{}, usage.Errorf("onnxruntime refuses %s: %.600s%s", path, err, mendFor(file, err))
	}
	metadata := file.model.entries(modelMetadata)
	if remark := policy.RulesNote(game, metadata["game"], metadata["game_name"]); remark != "" {
		note(path + ": " + remark)
	}
	if err := n.chooseBatchSize(game, note); err != nil {
		return policy.Model{}, err
	}
	return policy.Model{Digest: file.digest, BatchSize: n.batchSize, HasValue: n.hasValue, NewScore: n.newScore}, nil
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
func (n *network) chooseBatchSize(game env.Game, note func(string)) error {
	n.batchSize = cmp.Or(n.fixedRows, batchRows)
	if same, err := n.repeatsItself(game); same || err != nil {
		return err
	}
	n.batchSize = 1
	if same, err := n.repeatsItself(game); err != nil {
		return err
	} else if !same {
		return usage.Errorf("%s scores one position in two ways; export it with no dropout or sampling, and sample with the option temperature", n.path)
	}
	note(n.path + ": a row's outputs depend on the other rows, so it is given one position at a time")
	return nil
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
