// Package policy plays trained networks. [Model] is any of them, and [Policy]
// is the built-in one, in plain Go: start at [Load], and scorer.go has its forward pass.
//
// That network scores each legal action by itself. Its first layer adds up one
// row of weights for each active input, of the position and of the action;
// dense layers follow, each after a ReLU; the last has two outputs, the
// action's score and its value. A softmax over the legal actions' scores gives
// their probabilities. Results are the same, bit for bit, on every CPU.
package policy

import (
	"math"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
)

// Limits on a network's shape.
const (
	maxInputs  = 1 << 16
	maxLayers  = 8
	maxWidth   = 2048
	maxWeights = 8 << 20
)

// outputs counts the last layer's columns: the score, then the value.
const outputs = 2

// Shape is the size of a network.
type Shape struct {
	Inputs int `json:"inputs"`
	// Hidden holds the hidden layers' widths, each a multiple of 16.
	Hidden []int `json:"hidden"`
}

// Layer places one layer in a network's weights: In rows of Out numbers from
// Offset on, and then the bias as one more row.
type Layer struct{ In, Out, Offset int }

// BiasOffset returns where the layer's bias starts.
func (l Layer) BiasOffset() int { return l.Offset + l.In*l.Out }

func (l Layer) end() int { return l.BiasOffset() + l.Out }

func (l Layer) split(weights []float32) (matrix, bias []float32) {
	return weights[l.Offset:l.BiasOffset()], weights[l.BiasOffset():l.end()]
}

// Layers lists the layers from input to output.
func (s Shape) Layers() []Layer {
	layers := make([]Layer, 0, len(s.Hidden)+1)
	next := Layer{In: s.Inputs}
	for _, width := range s.Hidden {
		next.Out = width
		layers = append(layers, next)
		next = Layer{In: width, Offset: next.end()}
	}
	next.Out = outputs
	return append(layers, next)
}

func (s Shape) size() int { return s.Layers()[len(s.Hidden)].end() }

func (s Shape) check() error {
	if s.Inputs < 1 || s.Inputs > maxInputs {
		return usage.Errorf("the network has %d inputs, want 1 to %d", s.Inputs, maxInputs)
	}
	if len(s.Hidden) < 1 || len(s.Hidden) > maxLayers {
		return usage.Errorf("the network has %d hidden layers, want 1 to %d", len(s.Hidden), maxLayers)
	}
	for _, width := range s.Hidden {
		if width < 1 || width > maxWidth || width%kernel.Lanes != 0 {
			return usage.Errorf("a hidden layer is %d wide, want a multiple of %d up to %d", width, kernel.Lanes, maxWidth)
		}
	}
	if s.size() > maxWeights {
		return usage.Errorf("the network has %d weights, and the limit is %d; make its hidden layers narrower", s.size(), maxWeights)
	}
	return nil
}

// Network is a shape and its weights, laid out as Shape.Layers says.
type Network struct {
	Shape
	Weights []float32
}

// NewNetwork returns an untrained network, which plays almost at random.
func NewNetwork(shape Shape, seed uint64) (*Network, error) {
	if err := shape.check(); err != nil {
		return nil, err
	}
	n := &Network{shape, kernel.Aligned(shape.size())}
	rng := env.NewRand(seed)
	for i, layer := range shape.Layers() {
		deviation := math.Sqrt(2 / float64(layer.In)) // He et al., 2015
		switch i {
		case 0:
			deviation = 0.05 // only some dozens of its rows are active at once
		case len(shape.Hidden):
			deviation = 0.01
		}
		matrix, _ := layer.split(n.Weights)
		for j := range matrix {
			matrix[j] = float32((rng.Float64() - 0.5) * math.Sqrt(12) * deviation)
		}
	}
	return n, nil
}

// Inherit takes the weights of a parent with as many layers. Inputs and units
// that the parent lacks start with no effect, and its surplus ones are left out.
func (n *Network) Inherit(parent *Network) error {
	if len(n.Hidden) != len(parent.Hidden) {
		return usage.Mismatchf("the hidden layers %v cannot start from %v, as their number differs", n.Hidden, parent.Hidden)
	}
	parentLayers := parent.Layers()
	for i, layer := range n.Layers() {
		from := parentLayers[i]
		matrix, bias := layer.split(n.Weights)
		parentMatrix, parentBias := from.split(parent.Weights)
		copy(bias, parentBias)
		for in := range layer.In {
			row := matrix[in*layer.Out:][:layer.Out]
			if in < from.In {
				copy(row, parentMatrix[in*from.Out:][:from.Out])
			} else {
				clear(row)
			}
		}
	}
	return nil
}
