package value

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/safetensors"
)

const (
	// Format is what a file's metadata calls its kind.
	Format        = "patience-value"
	formatVersion = "1"
	// maxWeight is far past any that counts, and keeps rounding defined.
	maxWeight = 1e5
)

// File is a network and what it was trained for.
type File struct {
	*Network
	// Game is the full id of the game that it was trained on, and GameName the short one.
	Game, GameName string
	// Training says how it was trained, as JSON.
	Training string
}

// Load reads a network from a safetensors file.
func Load(path string) (*File, error) {
	return safetensors.LoadPolicy(path, FromFile)
}

// Digest stands for all that decides how the network values a position.
func (n *Network) Digest() string {
	weights, _ := binary.Append(nil, binary.LittleEndian, n.Weights) // float32 always encodes
	return result.Digest(n.Inputs, n.Card, n.Dense, weights)
}

// Encode returns the bytes of the file.
func (m *File) Encode() ([]byte, error) {
	shape, _ := json.Marshal(m.Shape) // whole numbers always encode
	return safetensors.File{
		Metadata: map[string]string{
			"format": Format, "format_version": formatVersion, "game": m.Game, "game_name": m.GameName,
			"features": m.Inputs, "network": string(shape), "training": m.Training,
		},
		Tensors: m.tensors(),
	}.Encode()
}

// tensors names the parts of Weights.
func (n *Network) tensors() map[string]safetensors.Tensor {
	layers := n.Layers()
	tensors := map[string]safetensors.Tensor{
		"rows": {Shape: []int{len(n.tables), n.Rows, kernel.PoolWidth}, Data: n.Weights[:layers[0].Offset]},
	}
	for i, l := range layers {
		tensors[fmt.Sprintf("layers.%d.weight", i)] = safetensors.Tensor{Shape: []int{l.In, l.Out}, Data: n.Weights[l.Offset:l.BiasOffset()]}
		tensors[fmt.Sprintf("layers.%d.bias", i)] = safetensors.Tensor{Shape: []int{l.Out}, Data: n.Weights[l.BiasOffset():][:l.Out]}
	}
	return tensors
}

// FromFile reads a network from a decoded file.
func FromFile(file safetensors.File) (*File, error) {
	meta := file.Metadata
	if meta["format"] != Format {
		return nil, errors.New("it is not a network from train td")
	}
	if meta["format_version"] != formatVersion {
		return nil, fmt.Errorf("its format version is %.20q, and this program reads %s; use a newer one", meta["format_version"], formatVersion)
	}
	network := &Network{Inputs: meta["features"]}
	if err := json.Unmarshal([]byte(meta["network"]), &network.Shape); err != nil {
		return nil, fmt.Errorf("its network's shape is damaged: %w", err)
	}
	if err := network.check(); err != nil {
		return nil, err
	}
	// The tensors' own sizes bound the memory that a damaged file can ask for.
	network.Rows = max(len(file.Tensors["rows"].Data)/network.Card, 1)
	network.Groups = max(len(file.Tensors["layers.0.weight"].Data)/(network.Card*network.Dense), 1)
	network.allocate()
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
	return &File{Network: network, Game: meta["game"], GameName: meta["game_name"], Training: meta["training"]}, nil
}
