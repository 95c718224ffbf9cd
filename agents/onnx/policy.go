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

// The names of a policy's inputs and outputs.
const observationName, maskName, logitsName, valueOutput = "observation", "mask", "logits", "value"

// network is a policy, as it is called for one game. It is safe for concurrent use.
type network struct {
	path     string
	session  *session
	encoding env.Encoding
	// fixedRows is the one size of batch that it takes, or 0 for any.
	fixedRows       int
	inputs, outputs []string
}

// Policy returns the model of a file that gives logits, or an error if it does not fit the game.
// Remarks that are not errors go to note.
func (f *File) Policy(game env.Game, note func(string)) (policy.Model, error) {
	n, err := f.fitPolicy(game)
	if err != nil {
		return policy.Model{}, usage.Mismatchf("%s does not fit: %w", f.path, err)
	}
	if n.session, err = f.open(n.inputs, n.outputs); err != nil {
		return policy.Model{}, err
	}
	batchSize, err := f.chooseBatchSize(n.fixedRows, note, func(batchSize int) (bool, error) { return n.repeatsItself(game, batchSize) })
	newScore := func(asked int) policy.Score { return n.newScore(min(asked, batchSize)) }
	return policy.Model{Digest: f.digest, BatchSize: batchSize, HasValue: len(n.outputs) > 1, NewScore: newScore}, err
}

func (n *network) repeatsItself(game env.Game, batchSize int) (bool, error) {
	score := n.newScore(batchSize)
	return repeats(somePositions(game, max(batchSize, batchRows)), batchSize, func(batch []policy.Position) (outputs []string, _ error) {
		err := score(batch)
		for _, p := range batch {
			outputs = append(outputs, fmt.Sprint(p.Logits, p.Value))
		}
		return outputs, err
	})
}

// fitPolicy leaves the outputs' shapes to be checked when the model runs, as many files do not state them.
func (f *File) fitPolicy(game env.Game) (n *network, err error) {
	observation, _ := f.inputs.find(observationName)
	mask, hasMask := f.inputs.find(maskName)
	isOther := func(t tensor) bool { return t.name != observationName && t.name != maskName }
	if observation.element != "float32" || len(observation.shape) == 0 || hasMask && mask.element != "bool" || slices.ContainsFunc(f.inputs, isOther) {
		return nil, fmt.Errorf(`its inputs are %s; want "observation" (float32, rows × the observation's shape), and perhaps "mask" (bool)`, f.inputs)
	}
	logits, _ := f.outputs.find(logitsName)
	value, hasValue := f.outputs.find(valueOutput)
	if logits.element != "float32" || hasValue && value.element != "float32" {
		return nil, fmt.Errorf(`its outputs are %s; want "logits" (float32, rows × actions), and perhaps "value" (float32)`, f.outputs)
	}
	n = &network{path: f.path, fixedRows: observation.shape[0], inputs: []string{observationName}, outputs: []string{logitsName}}
	if n.encoding, err = matchEncoding(game, observation, f.Metadata); err != nil {
		return nil, err
	}
	if hasValue {
		n.outputs = append(n.outputs, valueOutput)
	}
	if hasMask {
		if width := n.encoding.Spec.MaskSize(); len(mask.shape) != 2 || mask.shape[1] != width {
			return nil, fmt.Errorf("its input is %s, want a mask of rows × %d", mask, width)
		}
		n.inputs, n.fixedRows = append(n.inputs, maskName), max(n.fixedRows, mask.shape[0])
	}
	if n.fixedRows > maxFixedRows {
		return nil, fmt.Errorf("it takes %d rows at a time, want any number, or at most %d", n.fixedRows, maxFixedRows)
	}
	return n, nil
}

// matchEncoding goes by the observation's shape, and by whatever the metadata says.
func matchEncoding(game env.Game, observation tensor, metadata map[string]string) (env.Encoding, error) {
	agrees := func(key, want string) bool { return cmp.Or(metadata[key], want) == want }
	var offered []string
	for _, encoding := range env.Encodings(game) {
		spec := encoding.Spec
		shape := append([]int{0}, spec.ObservationShape...)
		if slices.Equal(observation.shape[1:], shape[1:]) && agrees("encoding", spec.Encoding) && agrees("action_set", spec.ActionSet) {
			return encoding, nil
		}
		offered = append(offered, fmt.Sprintf("%s (%s)", shapeText(shape), encoding.Kind))
	}
	found := "it reads " + observation.String()
	for _, key := range []string{"game_name", "encoding", "action_set"} {
		if metadata[key] != "" {
			found += fmt.Sprintf(", with %s %.100q", key, metadata[key])
		}
	}
	spec := game.Spec()
	return env.Encoding{}, fmt.Errorf("%s; %s has the actions %s, and observations of %s; give the `game` that the model is for",
		found, spec.Name, spec.ActionSet, strings.Join(offered, " or "))
}
