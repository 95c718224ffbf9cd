//go:build torch

package autograd

import (
	"cmp"
	"context"
	"fmt"
	"math"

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
	gradient, value, err := m.gradientOf(func() *ts.Tensor { return loss(p.logitsTensor, p.valuesTensor, p.masks) })
	if err != nil {
		return 0, err
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return value, train.ErrNotFinite
	}
	return value, m.setGradient(gradient)
}

// gradientOf returns a loss, and its gradient by all weights, end to end.
func (m *weights) gradientOf(makeLoss func() *ts.Tensor) (flat *ts.Tensor, value float64, _ error) {
	var refusal error
	err := guard.Do(func() {
		loss := makeLoss()
		if loss == nil || loss.Numel() != 1 || !loss.MustRequiresGrad() {
			refusal = usage.Errorf("it is of shape %v, or does not depend on the weights; want one number, made from the model's outputs", shapeOf(loss))
			return
		}
		variables := m.trainable()
		var weights []native.Tensor
		for _, v := range variables {
			weights = append(weights, v.tensor)
		}
		last := variables[len(variables)-1]
		flat = m.upload(func(o *native.Ops) { o.Zeros(last.offset + last.size()) })
		o := native.NewOps(m.device)
		defer o.Free()
		value = float64(download(o, handle(loss), 1)[0])
		for i, gradient := range o.Gradients(handle(loss), weights) {
			if gradient != nil {
				o.Assign(partOf(o, handle(flat), variables[i]), gradient)
			}
		}
		refusal = o.Err
	})
	if err = cmp.Or(err, refusal); err != nil {
		return nil, 0, fmt.Errorf("the gradient of the model's loss: %w", err)
	}
	return flat, value, nil
}

// setGradient makes the sum of some parts, in their order, the gradient of the next Step.
func (m *weights) setGradient(parts ...*ts.Tensor) error {
	return m.do(func(o *native.Ops) {
		o.WithNumber(libtch.AtgFill_, m.gradient, native.GradientFloor)
		for _, part := range parts {
			o.Binary(libtch.AtgAdd_, m.gradient, handle(part))
			part.MustDrop()
		}
	})
}

// Backward implements train.Model.
func (m *Model) Backward(inputs []*train.Input, seed uint64, loss train.Loss) error {
	return m.backwardInParts(len(inputs), seed, func(low, high int) (func() (*ts.Tensor, error), error) {
		b := &batch{Model: m}
		p, err := b.run(inputs[low:high], true)
		return func() (*ts.Tensor, error) {
			return b.backward(p, inputs[low:high], func(row int, out, gradient train.Outputs) { loss(low+row, out, gradient) })
		}, err
	})
}

// forwardPass runs the module on some of a minibatch, and returns what then gives their gradient.
type forwardPass func(low, high int) (backward func() (*ts.Tensor, error), _ error)

// backwardInParts cuts a minibatch into parts of twice the batch size. Their forward passes take
// turns, so that dropout and running statistics do not depend on the workers, and the rest overlaps.
func (m *weights) backwardInParts(count int, seed uint64, forward forwardPass) error {
	guard.Seed(seed)
	parts := (count-1)/(2*m.batchSize()) + 1
	turns := make([]chan struct{}, parts+1)
	for i := range turns {
		turns[i] = make(chan struct{})
	}
	close(turns[0])
	inTurn := func(part int) (func() (*ts.Tensor, error), error) {
		<-turns[part]
		defer close(turns[part+1])
		return forward(count*part/parts, count*(part+1)/parts)
	}
	gradientOfPart := func(part, _ int) (*ts.Tensor, error) {
		backward, err := inTurn(part)
		if err != nil {
			return nil, err
		}
		return backward()
	}
	var sum []*ts.Tensor
	err := parallel.Job[*ts.Tensor]{
		Count: parts, Chunk: 1, Ahead: 2, Workers: min(parallel.Workers(m.workers), m.threads),
		NewWorker: func() func(part, _ int) (*ts.Tensor, error) { return gradientOfPart },
		Consume: func(part *ts.Tensor) error {
			if sum == nil {
				sum = append(sum, part)
				return nil
			}
			return guard.NoGrad(func() { sum[0] = sum[0].MustAdd(part, true) })
		},
	}.Run(context.Background())
	if err != nil {
		return err
	}
	return m.setGradient(sum...)
}

// backward has loss give the gradient by the outputs, and autograd carry it back to the weights.
func (b *batch) backward(p *pass, inputs []*train.Input, loss train.Loss) (*ts.Tensor, error) {
	byLogits, byValues := make([]float32, len(p.logits)), make([]float32, len(p.values))
	for row, input := range inputs {
		gradient := train.Outputs{Scores: make([]float32, len(input.Legal)), Values: make([]float32, len(input.Legal))}
		loss(row, b.outputs(p, row, input.Legal), gradient)
		for i := range input.Legal {
			byLogits[row*b.spec.MaskSize()+b.spec.Choice(input.Legal, i)] = gradient.Scores[i]
			byValues[row] += gradient.Values[i]
		}
	}
	// The gradient of this sum by the outputs is just the one that is wanted.
	flat, _, err := b.gradientOf(func() *ts.Tensor {
		ofLogits := b.Tensor(byLogits, int64(len(inputs)), int64(b.spec.MaskSize())).MustMul(p.logitsTensor, true).MustSum(gotch.Float, true)
		ofValues := b.Tensor(byValues).MustMul(p.valuesTensor, true).MustSum(gotch.Float, true)
		return ofLogits.MustAdd(ofValues, true)
	})
	return flat, err
}
