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
	value  value.Model
	policy policy.Model
}

func (m model) isValue() bool { return m.value.NewEvaluate != nil }

// readNetwork returns the *value.File, *policy.Policy or *onnx.File that a request names.
func readNetwork(r request) (any, error) {
	switch {
	case r.name == "value":
		return ShippedValue(r.game)
	case r.name == "policy":
		return loadPolicy(r)
	case strings.HasSuffix(r.name, onnx.Suffix):
		return onnx.Read(r.name)
	}
	return safetensors.LoadPolicy(r.name, func(file safetensors.File) (any, error) {
		if file.Metadata["format"] == value.Format {
			return value.FromFile(file)
		}
		return policy.FromFile(file)
	})
}

// loadModel fits the network of a request to its game.
func loadModel(r request) (m model, _ error) {
	network, err := readNetwork(r)
	if err != nil {
		return m, err
	}
	var id, name string // of the game that it was trained on
	var misfit error
	switch network := network.(type) {
	case *value.File:
		id, name = network.Game, network.GameName
		m.value, misfit = network.Model(withRewardOf(r.game, id))
	case *policy.Policy:
		id, name = network.Game, network.GameName
		m.policy, misfit = network.Model(r.game)
	case *onnx.File:
		id, name = network.Metadata["game"], network.Metadata["game_name"]
		if network.ValuesAfterstates() {
			m.value, err = network.Value(withRewardOf(r.game, id), r.note)
		} else {
			m.policy, err = network.Policy(r.game, r.note)
		}
	}
	if misfit != nil {
		return m, fmt.Errorf("%s: %w", r.name, misfit)
	}
	if remark := policy.RulesNote(r.game, id, name); remark != "" && err == nil {
		r.note(r.name + ": " + remark)
	}
	return m, err
}

func playModel(r request) (agents.Player, error) {
	m, err := loadModel(r)
	if err != nil {
		return agents.Player{}, err
	}
	if m.isValue() {
		chosen := valueDefaults
		err = r.options.Read(&chosen)
		return m.value.Player(chosen.Positions), err
	}
	var chosen playOptions
	err = r.options.Read(&chosen)
	return m.policy.Player(chosen.Temperature), err
}
