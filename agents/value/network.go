// Package value plays Klondike by a network that values the ends of lines
// (package lines). Start at [Ranker], and then [Model.Player].
//
// The network adds up a few rows of weights for each card, and after a ReLU
// sums the cards of each group. One dense layer follows, and then the log-odds
// of a win. It plays in whole numbers, so results are the same on every CPU.
package value

import (
	"math"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
)

// Shape is the size of a network: the width of a card's rows, and of the dense layer.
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

// Layers places the dense layer and the output in a network's weights. Before
// them come the rows, as one table for each kernel.PoolWidth of their columns.
func (s Shape) Layers() []policy.Layer {
	dense := policy.Layer{In: lines.Groups * s.Card, Out: s.Dense, Offset: lines.Rows * s.Card}
	return []policy.Layer{dense, {In: s.Dense, Out: 1, Offset: dense.BiasOffset() + s.Dense}}
}

// Network is a shape and its weights. Call Round after changing them.
type Network struct {
	Shape
	Weights []float32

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
	// maxRow keeps the sum of a card's rows within an int16.
	maxRow = 4 * rowUnit
)

// NewNetwork returns an untrained network.
func NewNetwork(shape Shape, seed uint64) (*Network, error) {
	if err := shape.check(); err != nil {
		return nil, err
	}
	layers, rng := shape.Layers(), env.NewRand(seed)
	n := &Network{Shape: shape, Weights: make([]float32, layers[1].BiasOffset()+1)}
	draw := func(weights []float32, deviation float64) {
		for i := range weights {
			weights[i] = float32((rng.Float64() - 0.5) * math.Sqrt(12) * deviation)
		}
	}
	draw(n.Weights[:layers[0].Offset], 0.05)
	draw(n.Weights[layers[0].Offset:layers[0].BiasOffset()], math.Sqrt(1/float64(layers[0].In)))
	draw(n.Weights[layers[1].Offset:layers[1].BiasOffset()], 0.1)
	n.tables, n.blocks = make([]kernel.PoolTable, shape.Card/kernel.PoolWidth), make([]block, shape.Dense/kernel.DenseWidth)
	for i := range n.blocks {
		n.blocks[i].matrix = make([][kernel.DenseWidth][2]int16, layers[0].In/2)
	}
	n.Round()
	return n, nil
}

// round returns the nearest whole number to x units, within a limit.
func round(x, unit float32, limit int32) int16 {
	const offset = 1 << 16 // makes it positive, so that it is cut downwards
	return int16(min(max(int32(float32(x*unit)+(offset+0.5))-offset, -limit), limit))
}

// Round works out the whole numbers that the network plays by.
func (n *Network) Round() {
	weights := n.Weights
	for t := range n.tables {
		for r := range lines.Rows {
			row := &n.tables[t][r]
			for i, w := range (*[kernel.PoolWidth]float32)(weights) {
				row[i] = round(w, rowUnit, maxRow)
			}
			weights = weights[kernel.PoolWidth:]
		}
	}
	layers := n.Layers()
	whole := func(at int) int16 { return round(n.Weights[at], weightUnit, math.MaxInt16) }
	for unit := range n.Dense {
		b, i := &n.blocks[unit/kernel.DenseWidth], unit%kernel.DenseWidth
		for in := range layers[0].In {
			b.matrix[in/2][i][in%2] = whole(layers[0].Offset + in*n.Dense + unit)
		}
		b.bias[i], b.output[i] = int64(whole(layers[0].BiasOffset()+unit))*groupUnit, int64(whole(layers[1].Offset+unit))
	}
	n.bias = int64(whole(layers[1].BiasOffset())) * sumUnit
}

// Evaluator runs a network, on one goroutine.
type Evaluator struct {
	network *Network
	inputs  lines.Inputs
	sums    [lines.Groups * maxCardWidth]int16
}

// Evaluator returns one that uses the weights as they were last rounded.
func (n *Network) Evaluator() Evaluator { return Evaluator{network: n} }

// pool returns the sums of the groups, table after table.
func (e *Evaluator) pool(end *lines.Position) []int16 {
	e.inputs.Fill(end)
	level, filled := kernel.Best(), 0
	for t := range e.network.tables {
		for group := range lines.Groups {
			rows, perItem := e.inputs.Group(group)
			level.Pool((*[kernel.PoolWidth]int16)(e.sums[filled:]), &e.network.tables[t], rows, perItem)
			filled += kernel.PoolWidth
		}
	}
	return e.sums[:filled]
}

// Logit returns the log-odds of a win from the end of a line that has not yet won.
func (e *Evaluator) Logit(end *lines.Position) float32 {
	sums, total := e.pool(end), e.network.bias
	var units [kernel.DenseWidth]int32
	for i := range e.network.blocks {
		b := &e.network.blocks[i]
		kernel.Best().Dense(&units, sums, b.matrix)
		for i, unit := range &units {
			total += max(int64(unit)+b.bias[i], 0) * b.output[i]
		}
	}
	return float32(total) / (sumUnit * weightUnit)
}

// Embed sets dst to the input of the dense layer, for a trainer.
func (e *Evaluator) Embed(dst []float32, end *lines.Position) {
	for i, sum := range e.pool(end) {
		dst[i] = float32(sum) * (1.0 / groupUnit)
	}
}

// Unembed adds to the rows' gradient, given the gradient by what Embed sets.
func (e *Evaluator) Unembed(rowsGradient, gradient []float32, end *lines.Position) {
	e.inputs.Fill(end)
	const tableSize = lines.Rows * kernel.PoolWidth
	level := kernel.Best()
	var byGroup, byItem [kernel.PoolWidth]float32
	for t := range e.network.tables {
		for group := range lines.Groups {
			for i := range byGroup {
				byGroup[i] = gradient[i] * (float32(rowUnit) / groupUnit)
			}
			gradient = gradient[kernel.PoolWidth:]
			for rows, perItem := e.inputs.Group(group); len(rows) > 0; rows = rows[perItem:] {
				level.Unpool(&byItem, &byGroup, &e.network.tables[t], rows[:perItem])
				level.AddToRows(rowsGradient[t*tableSize:][:tableSize], rows[:perItem], byItem[:])
			}
		}
	}
}
