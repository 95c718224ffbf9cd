package policy

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/internal/usage"
)

const (
	formatName    = "patience-policy"
	formatVersion = "1"
)

// Policy is a network and what it was trained for.
type Policy struct {
	*Network
	// Game is the full id of the game that it was trained on, and GameName the short one.
	Game, GameName string
	// Features and ActionSet are versioned names. The policy fits any game that has both.
	Features, ActionSet string
	// Training says how it was trained, as JSON.
	Training string
}

// FeatureSet returns the inputs through which the policy reads game, or an
// error if it does not fit that game.
func (p *Policy) FeatureSet(game env.Game) (env.FeatureSet, error) {
	spec := game.Spec()
	reason := fmt.Sprintf("that game has no inputs named %.60q of size %d", p.Features, p.Inputs)
	for _, set := range env.FeatureSets(game) {
		if set.Name != p.Features || set.Size != p.Inputs {
			continue
		}
		if spec.ActionSet == p.ActionSet {
			return set, nil
		}
		reason = fmt.Sprintf("its actions are %.60q, not %q", p.ActionSet, spec.ActionSet)
	}
	return env.FeatureSet{}, usage.Mismatchf("the policy was trained on %.200q and does not fit %q: %s; train one for this game",
		p.GameName, spec.Name, reason)
}

// Note warns that game's rules are not those that the policy was trained on,
// and is empty if they are.
func (p *Policy) Note(game env.Game) string { return RulesNote(game, p.Game, p.GameName) }

// RulesNote is Note for any model, given the id and the name of its game if it knows them.
func RulesNote(game env.Game, id, name string) string {
	spec := game.Spec()
	if id == "" || result.Rules(spec.ID) == result.Rules(id) {
		return ""
	}
	note := fmt.Sprintf("the network was trained on %.200q, and the rules of %q differ", cmp.Or(name, id), spec.Name)
	switch learntCards := strings.Contains(id, ",reward=cards"); {
	case learntCards == env.ScoringOf(game).Cards:
		return note
	case learntCards:
		return note + "; it plays for the cards placed, and not for the win"
	}
	return note + "; it plays for the win, and not for the cards placed"
}

// Load reads a policy from a safetensors file.
func Load(path string) (*Policy, error) {
	return safetensors.LoadPolicy(path, FromFile)
}

// Decode reads a policy from the bytes of a safetensors file.
func Decode(data []byte) (*Policy, error) {
	file, err := safetensors.Decode(data)
	if err != nil {
		return nil, err
	}
	p, err := FromFile(file)
	if err != nil {
		return nil, usage.Damagedf("cannot read the policy: %w", err)
	}
	return p, nil
}

// Save writes the policy as a safetensors file, whole or not at all.
func (p *Policy) Save(path string) error {
	data, err := p.Encode()
	if err != nil {
		return err
	}
	return output.WriteFile(path, data)
}

// Digest stands for all that decides how the policy plays: its inputs, shape and weights.
func (p *Policy) Digest() string {
	weights, _ := binary.Append(nil, binary.LittleEndian, p.Weights) // float32 always encodes
	return result.Digest(p.Features, p.ActionSet, fmt.Sprintf("{%d %d}", p.Inputs, p.Hidden), weights)
}

// Encode returns the bytes of the policy's file.
func (p *Policy) Encode() ([]byte, error) {
	shape, err := json.Marshal(p.Shape)
	if err != nil {
		return nil, err
	}
	return safetensors.File{
		Metadata: map[string]string{
			"format": formatName, "format_version": formatVersion,
			"game": p.Game, "game_name": p.GameName, "features": p.Features, "action_set": p.ActionSet,
			"network": string(shape), "training": p.Training,
		},
		Tensors: p.tensors(),
	}.Encode()
}

// tensors names the parts of Weights.
func (n *Network) tensors() map[string]safetensors.Tensor {
	tensors := map[string]safetensors.Tensor{}
	for i, layer := range n.Layers() {
		matrix, bias := layer.split(n.Weights)
		tensors[fmt.Sprintf("layers.%d.weight", i)] = safetensors.Tensor{Shape: []int{layer.In, layer.Out}, Data: matrix}
		tensors[fmt.Sprintf("layers.%d.bias", i)] = safetensors.Tensor{Shape: []int{layer.Out}, Data: bias}
	}
	return tensors
}

// FromFile reads a policy from a decoded file.
func FromFile(file safetensors.File) (*Policy, error) {
	meta := file.Metadata
	switch format := meta["format"]; {
	case format == "patience-model":
		return nil, errors.New("it holds a network that was written in Go, which only that program can play; see docs/go.md")
	case format == "patience-value":
		return nil, errors.New("it holds a network from train td, which values lines and gives no logits; it can be an agent, or the `init` of train td")
	case format != formatName:
		return nil, errors.New("it is not a Patience policy; give a run's policy.safetensors or best.safetensors")
	case meta["format_version"] != formatVersion:
		return nil, fmt.Errorf("its format version is %.20q, and this program reads %s; use a newer one", meta["format_version"], formatVersion)
	}
	var shape Shape
	if err := json.Unmarshal([]byte(meta["network"]), &shape); err != nil {
		return nil, fmt.Errorf("its network's shape is damaged: %w", err)
	}
	if err := shape.check(); err != nil {
		return nil, err
	}
	network := &Network{shape, kernel.Aligned(shape.size())}
	for name, want := range network.tensors() {
		got := file.Tensors[name]
		if !slices.Equal(got.Shape, want.Shape) {
			return nil, fmt.Errorf("tensor %s has shape %v, want %v", name, got.Shape, want.Shape)
		}
		copy(want.Data, got.Data)
	}
	if slices.ContainsFunc(network.Weights, func(w float32) bool { return !(math.Abs(float64(w)) <= math.MaxFloat32) }) {
		return nil, errors.New("it has a weight that is not finite")
	}
	return &Policy{
		Network: network, Game: meta["game"], GameName: meta["game_name"],
		Features: meta["features"], ActionSet: meta["action_set"], Training: meta["training"],
	}, nil
}
