//go:build torch

package autograd

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/libtch"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/guard"
	"github.com/patience-rl/patience/train/internal/native"
)

// pass is one call of Forward: its tensors, and their numbers.
type pass struct {
	masks, logitsTensor, valuesTensor *ts.Tensor
	logits, values                    []float32
}

// Tensor copies numbers to the model's device, in a shape or else flat. It is for the loss of Differentiate.
func (m *weights) Tensor(numbers []float32, shape ...int64) *ts.Tensor {
	if len(shape) > 0 && int(ts.FlattenDim(shape)) != len(numbers) {
		panic(fmt.Errorf("%d numbers do not fill the shape %v", len(numbers), shape))
	}
	return m.upload(func(o *native.Ops) { o.Floats(numbers, shape...) })
}

// upload gives the last tensor that create makes to package ts. It must be called inside the guard.
func (m *weights) upload(create func(*native.Ops)) *ts.Tensor {
	o := native.NewOps(m.device)
	defer o.Free()
	create(o)
	if o.Err != nil {
		panic(o.Err)
	}
	return ts.FromCtensor(unsafe.Pointer(o.Disown()))
}

// forward runs the module on rows that lie end to end, and checks what it returns.
func (m *Model) forward(observations, masks []uint8, training bool) (*pass, error) {
	rows, actions := len(masks)/m.spec.MaskSize(), int64(m.spec.MaskSize())
	if m.module == nil || rows == 0 || len(masks) != rows*m.spec.MaskSize() || len(observations) != rows*m.spec.ObservationSize() {
		return nil, usage.Errorf("got %d cells of observations and %d of masks, want an open model, and %d and %d for each of some rows",
			len(observations), len(masks), m.spec.ObservationSize(), actions)
	}
	shape := append([]int64{int64(rows)}, m.observationShape()...)
	inGuard := guard.NoGrad
	if training {
		inGuard = guard.Do
	}
	p := &pass{}
	var refusal error
	err := inGuard(func() {
		input := m.upload(func(o *native.Ops) {
			scaled := o.Binary(libtch.AtgMul_, o.Bytes(observations, gotch.Float.CKind(), shape...), m.scales)
			o.Binary(libtch.AtgAdd_, scaled, m.shifts)
		})
		p.masks = m.upload(func(o *native.Ops) { o.Bytes(masks, gotch.Bool.CKind(), int64(rows), actions) })
		p.logitsTensor, p.valuesTensor = m.module.(Module).Forward(input, p.masks, training)
		refusal = p.read(m.device, int64(rows), actions)
	})
	if err = cmp.Or(err, refusal); err == nil {
		err = p.checkFinite(masks, m.spec.MaskSize())
	}
	if err != nil {
		return nil, fmt.Errorf("the model's Forward: %w", err)
	}
	return p, nil
}

func (m *Model) observationShape() (shape []int64) {
	for _, length := range m.spec.ObservationShape {
		shape = append(shape, int64(length))
	}
	return shape
}

func shapeOf(t *ts.Tensor) []int64 {
	if t == nil || t.Ctensor() == nil || !t.MustDefined() {
		return nil
	}
	return t.MustSize()
}

func (p *pass) read(device int32, rows, actions int64) error {
	if got, want := shapeOf(p.logitsTensor), []int64{rows, actions}; !slices.Equal(got, want) {
		return usage.Errorf("it returned logits of shape %v, want %v: one for each row and action", got, want)
	}
	if got := shapeOf(p.valuesTensor); !slices.Equal(got, []int64{rows}) && !slices.Equal(got, []int64{rows, 1}) {
		return usage.Errorf("it returned values of shape %v, want [%d] or [%d 1]: one for each row", got, rows, rows)
	}
	p.valuesTensor = p.valuesTensor.MustReshape([]int64{rows}, false)
	o := native.NewOps(device)
	defer o.Free()
	p.logits = download(o, handle(p.logitsTensor), int(rows*actions))
	p.values = download(o, handle(p.valuesTensor), int(rows))
	return o.Err
}

// handle is good for as long as its tensor is in use, and in any case to the end of the guard's step.
func handle(t *ts.Tensor) native.Tensor { return native.Tensor(t.Ctensor()) }

func (p *pass) checkFinite(masks []uint8, actions int) error {
	isFinite := func(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
	for i, isLegal := range masks {
		if isLegal != 0 && !(isFinite(p.logits[i]) && isFinite(p.values[i/actions])) {
			return fmt.Errorf("it gave the legal action %d a logit of %v, and its position a value of %v, so %w", i%actions, p.logits[i], p.values[i/actions], train.ErrNotFinite)
		}
	}
	return nil
}

// Infer runs the module without gradients, on observations and masks that lie end
// to end as in an env.Batch. It returns a logit for each row and action, and a value for each row.
func (m *Model) Infer(observations, masks []uint8) (logits, values []float32, _ error) {
	p, err := m.forward(observations, masks, false)
	if err != nil {
		return nil, nil, err
	}
	return p.logits, p.values, nil
}

// batch gathers positions for a pass, on one goroutine.
type batch struct {
	*Model
	observations, masks []uint8
	out                 train.Outputs
}

func (b *batch) resize(rows int) {
	b.observations = slices.Grow(b.observations[:0], rows*b.spec.ObservationSize())[:rows*b.spec.ObservationSize()]
	b.masks = slices.Grow(b.masks[:0], rows*b.spec.MaskSize())[:rows*b.spec.MaskSize()]
}

// set fills in a row's mask, and returns the room for its observation.
func (b *batch) set(row int, legal []env.Action) []uint8 {
	b.spec.FillMask(b.masks[row*b.spec.MaskSize():][:b.spec.MaskSize()], legal)
	cells := b.spec.ObservationSize()
	return b.observations[row*cells:][:cells]
}

func (b *batch) run(inputs []*train.Input, training bool) (*pass, error) {
	b.resize(len(inputs))
	for row, input := range inputs {
		copy(b.set(row, input.Legal), input.Observation)
	}
	return b.forward(b.observations, b.masks, training)
}

// outputs picks out a row's legal actions, and repeats its value for each. They last until the next call.
func (b *batch) outputs(p *pass, row int, legal []env.Action) train.Outputs {
	b.out.Scores, b.out.Values = b.out.Scores[:0], b.out.Values[:0]
	for i := range legal {
		b.out.Scores = append(b.out.Scores, p.logits[row*b.spec.MaskSize()+b.spec.Choice(legal, i)])
		b.out.Values = append(b.out.Values, p.values[row])
	}
	return b.out
}

// Predictors implements train.Model.
func (m *Model) Predictors() (func() train.Predictor, error) {
	return func() train.Predictor { return &batch{Model: m} }, nil
}

func (b *batch) BatchSize() int { return b.batchSize() }

func (b *batch) Read(view env.View, dst *train.Input) bool {
	cells := b.spec.ObservationSize()
	dst.Observation = slices.Grow(dst.Observation[:0], cells)[:cells]
	b.encode(view, dst.Observation)
	return true
}

// encode gives the model its own encoding, whatever that of the view's game.
func (m *Model) encode(view env.View, dst []uint8) {
	if _, isEncoded := view.(external.Observed); isEncoded {
		view.Encode(dst)
	} else {
		m.encoding.Encode(view, dst)
	}
}

func (b *batch) Predict(inputs []*train.Input, each func(int, train.Outputs)) error {
	p, err := b.run(inputs, false)
	for row := 0; row < len(inputs) && err == nil; row++ {
		each(row, b.outputs(p, row, inputs[row].Legal))
	}
	return err
}
