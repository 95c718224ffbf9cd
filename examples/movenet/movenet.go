//go:build torch

// Package movenet is a small network in plain gotch, for any game with observation=moves.
// It scores each legal action from its own row of facts, and all rows share the weights.
package movenet

import (
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/autograd"
)

const width = 32

type network struct {
	rows, rowFacts, positionFacts              int64
	row, position, hidden, logit, whole, value *nn.Linear
}

// New returns the model of a game.
func New(game env.Game) (*autograd.Model, error) {
	spec := game.Spec()
	rows, rowFacts, cells := int64(spec.Rows), int64(spec.RowFacts), int64(spec.ObservationSize())
	return autograd.New(game, func(path *nn.Path) autograd.Module {
		linear := func(name string, in, out int64) *nn.Linear {
			return nn.NewLinear(path.Sub(name), in, out, nn.DefaultLinearConfig())
		}
		n := &network{rows: rows, rowFacts: rowFacts, positionFacts: cells - rows*rowFacts}
		n.row, n.position = linear("row", rowFacts, width), linear("position", n.positionFacts, width)
		n.hidden, n.logit = linear("hidden", width, width), linear("logit", width, 1)
		n.whole, n.value = linear("whole", cells, width), linear("value", width, 1)
		return n
	}, autograd.Options{})
}

// Forward implements autograd.Module. A last argument of true frees the receiver at once, which only saves memory.
func (n *network) Forward(observations, _ *ts.Tensor, _ bool) (logits, values *ts.Tensor) {
	// An observation has the first fact of every row, then the second, and last the position's facts.
	rowCells := n.rows * n.rowFacts
	rows := observations.MustNarrow(1, 0, rowCells, false).MustView([]int64{-1, n.rowFacts, n.rows}, true).MustTranspose(1, 2, true)
	position := observations.MustNarrow(1, rowCells, n.positionFacts, false).MustUnsqueeze(1, true)

	x := n.row.Forward(rows.MustContiguous(true)).MustAdd(n.position.Forward(position), true).MustRelu(true)
	x = n.hidden.Forward(x).MustRelu(true)
	return n.logit.Forward(x).MustSqueezeDim(2, true), n.value.Forward(n.whole.Forward(observations).MustRelu(true))
}
