//go:build torch

package autograd

import (
	"fmt"
	"math"
	"slices"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/internal/native"
)

// forward runs the module on rows that lie end to end, and checks what it returns.
func (m *Model) forward(observations, masks []uint8, training bool) (p pass, _ error) {
	rows, actions := len(masks)/m.spec.MaskSize(), m.spec.MaskSize()
	if rows == 0 || len(masks) != rows*actions || len(observations) != rows*m.spec.ObservationSize() {
		return p, usage.Errorf("got %d cells of observations and %d of masks, want %d and %d for each of some rows",
			len(observations), len(masks), m.spec.ObservationSize(), actions)
	}
	err := m.run(training, func(o *native.Ops) {
		input := o.Bytes(observations, gotch.Float.CKind(), append([]int64{int64(rows)}, m.observationShape()...)...)
		o.Binary(libtch.AtgMul_, input, handle(m.scales))
		o.Binary(libtch.AtgAdd_, input, handle(m.shifts))
		p.masks = handOver(o, o.Bytes(masks, gotch.Bool.CKind(), int64(rows), int64(actions)))
		logits, values := m.module.(Module).Forward(handOver(o, input), p.masks, training)
		p.logits = readOutput(o, logits, "logits", "row and action", int64(rows), int64(actions))
		p.values = readOutput(o, values, "values", "row", int64(rows))
		if o.Err == nil {
			o.Err = checkFinite(p.logits.numbers, p.values.numbers, masks)
		}
	})
	return p, err
}

func (m *Model) observationShape() (shape []int64) {
	for _, length := range m.spec.ObservationShape {
		shape = append(shape, int64(length))
	}
	return shape
}

func checkFinite(logits, values []float32, masks []uint8) error {
	actions := len(logits) / len(values)
	isFinite := func(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
	for i, isLegal := range masks {
		if isLegal != 0 && !(isFinite(logits[i]) && isFinite(values[i/actions])) {
			return fmt.Errorf("it gave the legal action %d a logit of %v, and its position a value of %v, so %w", i%actions, logits[i], values[i/actions], train.ErrNotFinite)
		}
	}
	return nil
}

// Infer runs the module without gradients, on observations and masks that lie end
// to end as in an env.Batch. It returns a logit for each row and action, and a value for each row.
func (m *Model) Infer(observations, masks []uint8) (logits, values []float32, _ error) {
	p, err := m.forward(observations, masks, false)
	return p.logits.numbers, p.values.numbers, err
}

// batch gathers positions for a pass, on one goroutine.
type batch struct {
	*Model
	observations, masks []uint8
	out                 train.Outputs
}

func (b *batch) forwardInputs(inputs []*train.Input, training bool) (pass, error) {
	actions := b.spec.MaskSize()
	b.observations = slices.Grow(b.observations[:0], len(inputs)*b.spec.ObservationSize())
	b.masks = slices.Grow(b.masks[:0], len(inputs)*actions)[:len(inputs)*actions]
	for row, input := range inputs {
		b.observations = append(b.observations, input.Observation...)
		b.spec.FillMask(b.masks[row*actions:][:actions], input.Legal)
	}
	return b.forward(b.observations, b.masks, training)
}

// outputs picks out a row's legal actions, and repeats its value for each. They last until the next call.
func (b *batch) outputs(p pass, row int, legal []env.Action) train.Outputs {
	b.out.Scores, b.out.Values = b.out.Scores[:0], b.out.Values[:0]
	for i := range legal {
		b.out.Scores = append(b.out.Scores, p.logits.numbers[row*b.spec.MaskSize()+b.spec.Choice(legal, i)])
		b.out.Values = append(b.out.Values, p.values.numbers[row])
	}
	return b.out
}

// NewPredictor implements train.Model.
func (m *Model) NewPredictor() train.Predictor { return &batch{Model: m} }

func (b *batch) BatchSize() int { return b.batchSize() }

// Read gives the model its own encoding, whatever that of the view's game.
func (b *batch) Read(view env.View, dst *train.Input) bool {
	cells := b.spec.ObservationSize()
	dst.Observation = slices.Grow(dst.Observation[:0], cells)[:cells]
	if _, isEncoded := view.(external.Observed); isEncoded {
		view.Encode(dst.Observation)
	} else {
		b.encoding.Encode(view, dst.Observation)
	}
	return true
}

func (b *batch) Predict(inputs []*train.Input, each func(int, train.Outputs)) error {
	p, err := b.forwardInputs(inputs, false)
	for row := 0; row < len(inputs) && err == nil; row++ {
		each(row, b.outputs(p, row, inputs[row].Legal))
	}
	return err
}
