//go:build torch

package autograd

import (
	"cmp"

	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/guard"
	"github.com/patience-rl/patience/train/internal/native"
)

// Module is a network. Several goroutines may call Forward at once, as nn's layers allow.
type Module interface {
	// Forward takes a batch: observations as floats of shape [rows, the game's
	// shape…], and masks as bools of shape [rows, actions]. It returns logits of
	// shape [rows, actions], of which only the legal ones count, and values of
	// shape [rows] or [rows, 1]. It need not drop any tensor.
	// With observation=moves, an action is its place among the legal ones.
	Forward(observations, masks *ts.Tensor, train bool) (logits, values *ts.Tensor)
}

// Model is a Module with its weights and its optimiser. It implements train.Model.
// Do not call its methods concurrently, nor train it while its players play.
type Model struct {
	weights
	encoding env.Encoding
	// scales and shifts turn an observation's bytes into the module's input.
	scales, shifts native.Tensor
}

// New builds a module and checks it, on some positions of the game. A run builds
// it again, with its own seed and device, so build must keep nothing.
func New(game env.Game, build func(*nn.Path) Module, options Options) (_ *Model, err error) {
	m := &Model{}
	if m.weights, err = newWeights(game, build, options); err != nil {
		return nil, err
	}
	if m.encoding, err = env.FindEncoding(game, ""); err != nil {
		return nil, err
	}
	m.reads = m.spec.Encoding
	if err := m.startChecked(m.Start, m.check); err != nil {
		return nil, err
	}
	return m, nil
}

// Start implements train.Trainable.
func (m *Model) Start(setup train.Setup) error {
	if err := m.weights.Start(setup); err != nil {
		return err
	}
	scales, shifts := m.spec.Scaling()
	err := guard.NoGrad(func() {
		m.scales, m.shifts = m.ops.Floats(scales, m.observationShape()...), m.ops.Floats(shifts, m.observationShape()...)
	})
	return cmp.Or(err, m.ops.Err)
}
