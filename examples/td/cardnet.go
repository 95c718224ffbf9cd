//go:build torch

package main

import (
	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/autograd"
)

const width = 32

// cardNet adds up a row of weights for each of an item's facts, and after a ReLU adds up the items.
type cardNet struct {
	rows          *ts.Tensor
	hidden, logit *nn.Linear
}

func newCardNet(game env.Game) (*autograd.ValueModel, error) {
	afterstates, err := env.FindAfterstates(game)
	if err != nil {
		return nil, err
	}
	return autograd.NewValue(game, func(path *nn.Path) autograd.ValueModule {
		return &cardNet{
			rows:   path.MustRandn("rows", []int64{int64(afterstates.Rows) + 1, width}, 0, 0.05),
			hidden: nn.NewLinear(path.Sub("hidden"), width, width, nn.DefaultLinearConfig()),
			logit:  nn.NewLinear(path.Sub("logit"), width, 1, nn.DefaultLinearConfig()),
		}
	}, autograd.Options{})
}

// Forward implements autograd.ValueModule.
func (n *cardNet) Forward(inputs *ts.Tensor, _ bool) *ts.Tensor {
	const sum = 0 // the mode of an embedding bag
	shape := inputs.MustSize()
	facts := inputs.MustView([]int64{-1}, false)
	starts := ts.MustArangeStartStep(ts.IntScalar(0), ts.IntScalar(shape[0]*shape[1]*shape[2]), ts.IntScalar(shape[2]), gotch.Int64, inputs.MustDevice())
	items, _, _, _ := ts.MustEmbeddingBag(n.rows, facts, starts, false, sum, false, ts.None, false)
	x := items.MustRelu(true).MustView([]int64{shape[0], shape[1], width}, true).MustSumDimIntlist([]int64{1}, false, gotch.Float, true)
	return n.logit.Forward(n.hidden.Forward(x.MustMulScalar(ts.FloatScalar(0.2), true)).MustRelu(true))
}
