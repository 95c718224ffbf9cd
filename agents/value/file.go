package value

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/safetensors"
)

const (
	formatName    = "patience-value"
	formatVersion = "1"
	maxFileSize   = 40 << 20
	// maxWeight is far past any that counts, and keeps rounding defined.
	maxWeight = 1e5
)

// ErrOtherKind is wrapped by the error for a sound file that holds something else.
var ErrOtherKind = errors.New("it is not a network from train td")

// Model is a network and what it was trained for.
type Model struct {
	*Network
	// Game is the full id of the game that it was trained on, and GameName the short one.
	Game, GameName string
	// Training says how it was trained, as JSON.
	Training string
}

// Load reads a model from a safetensors file.
func Load(path string) (*Model, error) {
	return safetensors.LoadPolicy(path, maxFileSize, fromFile)
}

// Digest stands for all that decides how the network values a position.
func (n *Network) Digest() string {
	weights, _ := binary.Append(nil, binary.LittleEndian, n.Weights) // float32 always encodes
	return result.Digest(lines.InputsName, n.Card, n.Dense, weights)
}

// Encode returns the bytes of the model's file.
func (m *Model) Encode() ([]byte, error) {
	shape, _ := json.Marshal(m.Shape) // whole numbers always encode
	return safetensors.File{
		Metadata: map[string]string{
			"format": formatName, "format_version": formatVersion, "game": m.Game, "game_name": m.GameName,
			"features": lines.InputsName, "network": string(shape), "training": m.Training,
		},
		Tensors: m.tensors(),
	}.Encode()
}

// tensors names the parts of Weights.
func (n *Network) tensors() map[string]safetensors.Tensor {
	layers := n.Layers()
	tensors := map[string]safetensors.Tensor{
		"rows": {Shape: []int{len(n.tables), lines.Rows, kernel.PoolWidth}, Data: n.Weights[:layers[0].Offset]},
	}
	for i, l := range layers {
		tensors[fmt.Sprintf("layers.%d.weight", i)] = safetensors.Tensor{Shape: []int{l.In, l.Out}, Data: n.Weights[l.Offset:l.BiasOffset()]}
		tensors[fmt.Sprintf("layers.%d.bias", i)] = safetensors.Tensor{Shape: []int{l.Out}, Data: n.Weights[l.BiasOffset():][:l.Out]}
	}
	return tensors
}

func fromFile(file safetensors.File) (*Model, error) {
	meta := file.Metadata
	if meta["format"] != formatName {
		return nil, ErrOtherKind
	}
	if meta["format_version"] != formatVersion || meta["features"] != lines.InputsName {
		return nil, fmt.Errorf("it has format version %.20q and the inputs %.40q, and this program reads %s and %s; use a newer one",
			meta["format_version"], meta["features"], formatVersion, lines.InputsName)
	}
	var shape Shape
	if err := json.Unmarshal([]byte(meta["network"]), &shape); err != nil {
		return nil, fmt.Errorf("its network's shape is damaged: %w", err)
	}
	network, err := NewNetwork(shape, 0)
	if err != nil {
		return nil, err
	}
	for name, want := range network.tensors() {
		got := file.Tensors[name]
		if !slices.Equal(got.Shape, want.Shape) {
			return nil, fmt.Errorf("tensor %s has shape %v, want %v", name, got.Shape, want.Shape)
		}
		copy(want.Data, got.Data)
	}
	if slices.ContainsFunc(network.Weights, func(w float32) bool { return !(math.Abs(float64(w)) <= maxWeight) }) {
		return nil, errors.New("it has a weight that is huge or not finite")
	}
	network.Round()
	return &Model{Network: network, Game: meta["game"], GameName: meta["game_name"], Training: meta["training"]}, nil
}
