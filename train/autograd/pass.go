//go:build torch

package autograd

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/guard"
	"github.com/patience-rl/patience/train/internal/native"
)

// pass is one call of Forward. A ValueModule has only logits.
type pass struct {
	masks          *ts.Tensor
	logits, values output
}

// output is a tensor that Forward returned, with its numbers and room for a loss's gradient by them.
type output struct {
	tensor            *ts.Tensor
	numbers, gradient []float32
}

// forwardPass runs a module on some rows.
type forwardPass func(training bool) (pass, error)

// run has forward call the module, inside the guard.
func (m *weights) run(training bool, forward func(o *native.Ops)) error {
	inGuard := guard.NoGrad
	if training {
		inGuard = guard.Do
	}
	if err := m.do(inGuard, forward); err != nil {
		return fmt.Errorf("the model's Forward: %w", err)
	}
	return nil
}

// readOutput wants a tensor of some shape. A column may stand for a flat one.
func readOutput(o *native.Ops, t *ts.Tensor, name, each string, shape ...int64) output {
	if got := shapeOf(t); len(shape) == 1 && slices.Equal(got, []int64{shape[0], 1}) {
		t = t.MustReshape(shape, false)
	} else if !slices.Equal(got, shape) {
		o.Err = cmp.Or(o.Err, usage.Errorf("it returned %s of shape %v, want %v: one for each %s", name, got, shape, each))
		return output{}
	}
	size := int(ts.FlattenDim(shape))
	return output{t, o.Numbers(handle(t), size), make([]float32, size)}
}

func shapeOf(t *ts.Tensor) []int64 {
	if t == nil || t.Ctensor() == nil || !t.MustDefined() {
		return nil
	}
	return t.MustSize()
}

// handle is good for as long as its tensor is in use, and in any case to the end of the guard's step.
func handle(t *ts.Tensor) native.Tensor { return native.Tensor(t.Ctensor()) }

// handOver gives a tensor of o's to package ts. It must be called inside the guard.
func handOver(o *native.Ops, t native.Tensor) *ts.Tensor {
	if o.Err != nil {
		panic(o.Err)
	}
	return ts.FromCtensor(unsafe.Pointer(o.Keep(t)))
}

// Tensor copies numbers to the model's device, in a shape or else flat. It is for the loss of Differentiate.
func (m *weights) Tensor(numbers []float32, shape ...int64) (t *ts.Tensor) {
	if len(shape) > 0 && int(ts.FlattenDim(shape)) != len(numbers) {
		panic(fmt.Errorf("%d numbers do not fill the shape %v", len(numbers), shape))
	}
	_ = native.Do(m.device, func(o *native.Ops) { t = handOver(o, o.Floats(numbers, shape...)) })
	return t
}
