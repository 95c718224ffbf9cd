package catalog

import (
	"fmt"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/onnx"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/internal/safetensors"
)

// model is a value model, or else a policy.
type model struct {
	value  *value.Model
	policy policy.Model
}

// loadModel returns the model of a request for a file, or for a network that ships.
func loadModel(r request) (model, error) {
	switch {
	case r.name == "value":
		file, err := ShippedValue(r.game)
		if err != nil {
			return model{}, err
		}
		return valueModel(r, file)
	case r.name == "policy":
		p, err := loadPolicy(r)
		if err != nil {
			return model{}, err
		}
		return policyModel(r, p)
	case strings.HasSuffix(r.name, onnx.Suffix):
		return onnxModel(r)
	}
	file, err := safetensors.LoadPolicy(r.name, readNetwork)
	switch {
	case err != nil:
		return model{}, err
	case file.value != nil:
		return valueModel(r, file.value)
	}
	return policyModel(r, file.policy)
}

func onnxModel(r request) (m model, _ error) {
	file, err := onnx.Read(r.name)
	if err != nil {
		return m, err
	}
	id, name := file.Game()
	if file.ValuesAfterstates() {
		m.value = new(value.Model)
		*m.value, err = file.Value(withRewardOf(r.game, id), r.note)
	} else {
		m.policy, err = file.Policy(r.game, r.note)
	}
	if err == nil {
		r.noteOn(policy.RulesNote(r.game, id, name))
	}
	return m, err
}

// networkFile has one of its fields set.
type networkFile struct {
	value  *value.File
	policy *policy.Policy
}

func readNetwork(file safetensors.File) (read *networkFile, err error) {
	read = &networkFile{}
	if file.Metadata["format"] == value.Format {
		read.value, err = value.FromFile(file)
	} else {
		read.policy, err = policy.FromFile(file)
	}
	return read, err
}

func policyModel(r request, p *policy.Policy) (model, error) {
	loaded, err := p.Model(r.game)
	if err != nil {
		return model{}, fmt.Errorf("%s: %w", r.name, err)
	}
	r.noteOn(p.Note(r.game))
	return model{policy: loaded}, nil
}

// noteOn passes on a remark about the request's model, if there is one.
func (r request) noteOn(remark string) {
	if remark != "" {
		r.note(r.name + ": " + remark)
	}
}

func playModel(r request) (agents.Player, error) {
	m, err := loadModel(r)
	switch {
	case err != nil:
		return agents.Player{}, err
	case m.value != nil:
		return playValue(r, *m.value)
	}
	var play playOptions
	err = r.options.Read(&play)
	return m.policy.Player(play.Temperature), err
}
