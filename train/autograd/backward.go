//go:build torch

package autograd

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/libtch"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/guard"
	"github.com/patience-rl/patience/train/internal/native"
)

// Differentiate works out the gradient of a loss of your own, for train.Run.Step
// to follow, and returns the loss. It runs the module as Infer does, but for
// training, and hands loss the logits, the values of shape [rows], and the
// masks. Any dropout depends on seed, which train.Run.UpdateSeed supplies.
func (m *Model) Differentiate(observations, masks []uint8, seed uint64, loss func(logits, values, masks *ts.Tensor) *ts.Tensor) (float64, error) {
	guard.Seed(seed)
	p, err := m.forward(observations, masks, true)
	if err != nil {
		return 0, err
	}
	gradient, value, err := m.gradientOf(func() *ts.Tensor { return loss(p.logits.tensor, p.values.tensor, p.masks) })
	if err != nil {
		return 0, err
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return value, train.ErrNotFinite
	}
	return value, m.setGradient(gradient)
}

// Backward implements train.Model.
func (m *Model) Backward(inputs []*train.Input, seed uint64, loss train.Loss) error {
	forward := func(low, high int) (pass, error) { return (&batch{Model: m}).forwardInputs(inputs[low:high], true) }
	return m.backwardInParts(len(inputs), seed, forward, func(p pass, low, high int) {
		b := &batch{Model: m}
		for row, input := range inputs[low:high] {
			gradient := train.Outputs{Scores: make([]float32, len(input.Legal)), Values: make([]float32, len(input.Legal))}
			loss(low+row, b.outputs(p, row, input.Legal), gradient)
			for i := range input.Legal {
				p.logits.gradient[row*m.spec.MaskSize()+m.spec.Choice(input.Legal, i)] = gradient.Scores[i]
				p.values.gradient[row] += gradient.Values[i]
			}
		}
	})
}

// backwardInParts cuts a minibatch into parts of twice the batch size. Their forward passes take
// turns, so that dropout and running statistics do not depend on the workers, and the rest overlaps.
// For each part, differentiate sets the gradients of the pass's outputs.
func (m *weights) backwardInParts(count int, seed uint64, forward func(low, high int) (pass, error), differentiate func(p pass, low, high int)) error {
	guard.Seed(seed)
	parts := (count-1)/(2*m.batchSize()) + 1
	turns := make([]chan struct{}, parts+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	gradientOfPart := func(part, _ int) (*ts.Tensor, error) {
		low, high := count*part/parts, count*(part+1)/parts
		<-turns[part]
		endTurn := sync.OnceFunc(func() { close(turns[part+1]) })
		defer endTurn() // even a panic must not leave the next part waiting
		p, err := forward(low, high)
		endTurn()
		if err != nil {
			return nil, err
		}
		differentiate(p, low, high)
		return m.carryBack(p)
	}
	var sum *ts.Tensor
	err := parallel.Job[*ts.Tensor]{
		Count: parts, Chunk: 1, Ahead: 2, Workers: min(parallel.Workers(m.workers), m.threads),
		NewWorker: func() func(part, _ int) (*ts.Tensor, error) { return gradientOfPart },
		Consume: func(part *ts.Tensor) error {
			if sum == nil {
				sum = part
				return nil
			}
			return guard.NoGrad(func() { sum = sum.MustAdd(part, true) })
		},
	}.Run(context.Background())
	if err != nil {
		return err
	}
	return m.setGradient(sum)
}

// carryBack turns the gradient by a pass's outputs into that by the weights.
func (m *weights) carryBack(p pass) (*ts.Tensor, error) {
	// The gradient of this sum by the output is just the one that is given.
	weighed := func(out output) *ts.Tensor {
		return m.Tensor(out.gradient, out.tensor.MustSize()...).MustMul(out.tensor, true).MustSum(gotch.Float, true)
	}
	flat, _, err := m.gradientOf(func() *ts.Tensor {
		if p.values.tensor == nil {
			return weighed(p.logits)
		}
		return weighed(p.logits).MustAdd(weighed(p.values), true)
	})
	return flat, err
}

// gradientOf returns a loss, and its gradient by all weights, end to end.
func (m *weights) gradientOf(makeLoss func() *ts.Tensor) (flat *ts.Tensor, value float64, _ error) {
	err := m.do(guard.Do, func(o *native.Ops) {
		loss := makeLoss()
		if loss == nil || loss.Numel() != 1 || !loss.MustRequiresGrad() {
			o.Err = usage.Errorf("it is of shape %v, or does not depend on the weights; want one number, made from the model's outputs", shapeOf(loss))
			return
		}
		variables := m.trainable()
		var weights []native.Tensor
		for _, v := range variables {
			weights = append(weights, v.tensor)
		}
		flat, value = handOver(o, o.Zeros(m.optimiser.Size)), float64(o.Numbers(handle(loss), 1)[0])
		for i, gradient := range o.Gradients(handle(loss), weights) {
			if gradient != nil {
				o.Assign(partOf(o, handle(flat), variables[i]), gradient)
			}
		}
	})
	if err != nil {
		return nil, 0, fmt.Errorf("the gradient of the model's loss: %w", err)
	}
	return flat, value, nil
}

// setGradient gives the next Step its gradient.
func (m *weights) setGradient(flat *ts.Tensor) error {
	return m.do(guard.NoGrad, func(o *native.Ops) {
		floor := o.WithNumber(libtch.AtgFill_, m.optimiser.Gradients[0], native.GradientFloor)
		o.Binary(libtch.AtgAdd_, floor, handle(flat))
		flat.MustDrop()
	})
}
