//go:build torch

package autograd

import (
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/env"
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
	scales, shifts *ts.Tensor
}

// New builds a module and checks it, on some positions of the game. A run builds
// it again, with its own seed and device, so build must keep nothing.
func New(game env.Game, build func(*nn.Path) Module, options Options) (_ *Model, err error) {
	if game == nil || build == nil || options.BatchSize < 0 {
		return nil, errNoModule
	}
	m := &Model{weights: weights{game: game, spec: game.Spec(), reads: game.Spec().Encoding, options: options}}
	if m.encoding, err = env.FindEncoding(game, ""); err != nil {
		return nil, err
	}
	m.build = func(path *nn.Path) any {
		scales, shifts := m.spec.Scaling()
		m.scales, m.shifts = m.Tensor(scales, m.observationShape()...), m.Tensor(shifts, m.observationShape()...)
		return build(path)
	}
	vector, err := env.NewVector(game, env.Train.Deals(0, checkedRows), checkedRows, 1)
	if err != nil {
		return nil, err
	}
	openings := vector.NewBatch()
	if err := vector.Reset(openings); err != nil {
		return nil, err
	}
	trial := func(training bool) (pass, error) { return m.forward(openings.Observations, openings.Masks, training) }
	if err := m.open(trial); err != nil {
		return nil, err
	}
	return m, nil
}
