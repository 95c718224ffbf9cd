package value

import (
	"math"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
)

// Shape is the size of a network: the width of an item's rows, and of the dense layer.
type Shape struct {
	Card  int `json:"card"`
	Dense int `json:"dense"`
}

const (
	maxCardWidth  = 4 * kernel.PoolWidth
	maxDenseWidth = 8 * kernel.DenseWidth
)

func (s Shape) check() error {
	if s.Card < 1 || s.Card > maxCardWidth || s.Card%kernel.PoolWidth != 0 || s.Dense < 1 || s.Dense > maxDenseWidth || s.Dense%kernel.DenseWidth != 0 {
		return usage.Errorf("the layers are %d and %d wide, want a multiple of %d up to %d, and one of %d up to %d",
			s.Card, s.Dense, kernel.PoolWidth, maxCardWidth, kernel.DenseWidth, maxDenseWidth)
	}
	return nil
}

// Network adds up each item's rows of weights, and after a ReLU sums the items of each group.
// One dense layer follows, and then a logit: its sigmoid says how far the value lies from the
// least of the afterstate's bounds to the most. It plays in whole numbers, so results are the
// same on every CPU. Call Round after changing its weights.
type Network struct {
	Shape
	// Inputs names its input set, which has so many Rows and Groups.
	Inputs       string
	Rows, Groups int
	Weights      []float32

	// The weights in whole numbers. The dense layer is in blocks of kernel.DenseWidth units.
	tables []kernel.PoolTable
	blocks []block
	bias   int64
}

type block struct {
	matrix       [][kernel.DenseWidth][2]int16
	bias, output [kernel.DenseWidth]int64
}

// What stands for 1, in a row, in the sum of a group, in a later weight, and in the dense layer's sums.
const (
	rowUnit    = 1 << 9
	groupUnit  = 4 * rowUnit
	weightUnit = 1 << 11
	sumUnit    = groupUnit * weightUnit
	// maxRow keeps the sum of sixteen rows within an int16.
	maxRow = 4 * rowUnit
)

// Layers places the dense layer and the output in the weights. Before them come
// the rows, as one table for each kernel.PoolWidth of their columns.
func (n *Network) Layers() []policy.Layer {
	dense := policy.Layer{In: n.Groups * n.Card, Out: n.Dense, Offset: n.Rows * n.Card}
	return []policy.Layer{dense, {In: n.Dense, Out: 1, Offset: dense.BiasOffset() + n.Dense}}
}

// allocate makes room for the weights, all 0.
func (n *Network) allocate() {
	layers := n.Layers()
	n.Weights = make([]float32, layers[1].BiasOffset()+1)
	for range n.Card / kernel.PoolWidth {
		n.tables = append(n.tables, kernel.NewPoolTable(n.Rows))
	}
	for range n.Dense / kernel.DenseWidth {
		n.blocks = append(n.blocks, block{matrix: make([][kernel.DenseWidth][2]int16, layers[0].In/2)})
	}
}

// NewNetwork returns an untrained network.
func NewNetwork(inputs env.InputSet, shape Shape, seed uint64) (*Network, error) {
	if err := shape.check(); err != nil {
		return nil, err
	}
	n := &Network{Shape: shape, Inputs: inputs.Name, Rows: inputs.Rows, Groups: len(inputs.Groups)}
	n.allocate()
	layers, rng := n.Layers(), env.NewRand(seed)
	draw := func(weights []float32, deviation float64) {
		for i := range weights {
			weights[i] = float32((rng.Float64() - 0.5) * math.Sqrt(12) * deviation)
		}
	}
	draw(n.Weights[:layers[0].Offset], 0.05)
	draw(n.Weights[layers[0].Offset:layers[0].BiasOffset()], math.Sqrt(1/float64(layers[0].In)))
	draw(n.Weights[layers[1].Offset:layers[1].BiasOffset()], 0.1)
	n.Round()
	return n, nil
}

// Round works out the whole numbers that the network plays by.
func (n *Network) Round() {
	for t, table := range n.tables {
		kernel.Best().Round(table, n.Weights[t*n.Rows*kernel.PoolWidth:], rowUnit, maxRow)
	}
	layers := n.Layers()
	whole := func(at int) int16 { return kernel.RoundOne(n.Weights[at], weightUnit, math.MaxInt16) }
	for unit := range n.Dense {
		b, i := &n.blocks[unit/kernel.DenseWidth], unit%kernel.DenseWidth
		for in := range layers[0].In {
			b.matrix[in/2][i][in%2] = whole(layers[0].Offset + in*n.Dense + unit)
		}
		b.bias[i], b.output[i] = int64(whole(layers[0].BiasOffset()+unit))*groupUnit, int64(whole(layers[1].Offset+unit))
	}
	n.bias = int64(whole(layers[1].BiasOffset())) * sumUnit
}

// Model returns the network as a model of a game, or an error if it does not fit. It follows changes to the weights.
func (n *Network) Model(game env.Game) (Model, error) {
	a, err := env.FindAfterstates(game)
	if err != nil {
		return Model{}, err
	}
	if a.Name != n.Inputs || a.Rows != n.Rows || len(a.Groups) != n.Groups {
		return Model{}, usage.Mismatchf("the network reads the inputs %.60q, and %s has %s; train one for this game", n.Inputs, game.Spec().Name, a.Name)
	}
	newEvaluate := func() Evaluate { return n.NewEvaluator(a.InputSet).evaluate }
	return Model{Game: game, Afterstates: a, Digest: n.Digest(), BatchSize: 1, GoodEnough: a.GoodEnough, NewEvaluate: newEvaluate}, nil
}

// Sigmoid turns log-odds into a probability, alike on every CPU.
func Sigmoid(logit float32) float64 {
	odds := policy.Exp(-math.Abs(float64(logit)))
	if logit < 0 {
		return odds / (1 + odds)
	}
	return 1 / (1 + odds)
}

// FromLogit returns the value of an afterstate, given a network's output.
func FromLogit(end env.Afterstate, logit float32) float64 {
	least, most := end.Bounds()
	return least + float64(Sigmoid(logit)*(most-least))
}
