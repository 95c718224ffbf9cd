//go:build torch

package native

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/sugarme/gotch/libtch"
)

// Tensor is a handle of libtorch's.
type Tensor = libtch.Ctensor

// libtorch's numbers for element types.
const (
	uint8Type   = 0
	int64Type   = 4
	float32Type = 6
)

// Ops calls libtorch from one thread. It owns the tensors that it makes, and
// after an error it does nothing, so that callers check Err once, at the end.
type Ops struct {
	Err error

	device  int32
	result  *Tensor // apart from the rest, as C may not see Go pointers
	tensors []Tensor
	scalars []libtch.Cscalar
}

// Do gives work operations that make their tensors on a device. It then frees those tensors, and returns the first error.
func Do(device int32, work func(o *Ops)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	PrepareThread()
	o := &Ops{device: device, result: new(Tensor)}
	defer o.free()
	work(o)
	return o.Err
}

// do runs one operation, and returns the tensor that it makes, if any.
func (o *Ops) do(call func(out *Tensor)) Tensor {
	if o.Err != nil {
		return nil
	}
	*o.result = nil
	call(o.result)
	o.Err = LastError()
	if *o.result != nil {
		o.tensors = append(o.tensors, *o.result)
	}
	return *o.result
}

func (o *Ops) free() {
	for _, t := range o.tensors {
		libtch.AtFree(t)
	}
	for _, s := range o.scalars {
		libtch.AtsFree(s)
	}
}

// Keep hands a tensor over to a caller who will free it.
func (o *Ops) Keep(t Tensor) Tensor {
	o.tensors = slices.DeleteFunc(o.tensors, func(owned Tensor) bool { return owned == t })
	return t
}

func (o *Ops) scalar(v float64) libtch.Cscalar {
	o.scalars = append(o.scalars, libtch.AtsFloat(v))
	return o.scalars[len(o.scalars)-1]
}

func (o *Ops) upload(data unsafe.Pointer, size uint, kind int, shape []int64) Tensor {
	t := o.do(func(out *Tensor) { *out = libtch.AtTensorOfData(data, shape, uint(len(shape)), size, kind) })
	return o.do(func(out *Tensor) { libtch.AtgTo(out, t, o.device) })
}

// Floats copies numbers to the device, in a shape or else flat.
func (o *Ops) Floats(data []float32, shape ...int64) Tensor {
	if len(shape) == 0 {
		shape = []int64{int64(len(data))}
	}
	return o.upload(unsafe.Pointer(unsafe.SliceData(data)), 4, float32Type, shape)
}

// Bytes copies bytes to the device, and there turns them into one of libtorch's types.
func (o *Ops) Bytes(data []uint8, kind int32, shape ...int64) Tensor {
	return o.Convert(o.upload(unsafe.Pointer(unsafe.SliceData(data)), 1, uint8Type, shape), kind)
}

// Longs copies whole numbers to the device.
func (o *Ops) Longs(data []int64, shape ...int64) Tensor {
	return o.upload(unsafe.Pointer(unsafe.SliceData(data)), 8, int64Type, shape)
}

// Convert returns t in one of libtorch's types.
func (o *Ops) Convert(t Tensor, kind int32) Tensor {
	return o.do(func(out *Tensor) { libtch.AtgTotype(out, t, kind) })
}

// Download copies the start of a float32 tensor.
func (o *Ops) Download(dst []float32, t Tensor) {
	o.do(func(*Tensor) { libtch.AtCopyData(t, unsafe.Pointer(unsafe.SliceData(dst)), uint(len(dst)), 4) })
}

// Numbers returns a copy of the first so many numbers of a tensor of any type.
func (o *Ops) Numbers(t Tensor, size int) []float32 {
	numbers := make([]float32, size)
	o.Download(numbers, o.Convert(t, float32Type))
	return numbers
}

// Assign copies src into dst.
func (o *Ops) Assign(dst, src Tensor) { o.do(func(*Tensor) { libtch.AtCopy_(dst, src) }) }

// Zeros returns a flat tensor.
func (o *Ops) Zeros(n int) Tensor {
	return o.do(func(out *Tensor) { libtch.AtgZeros(out, []int64{int64(n)}, 1, float32Type, o.device) })
}

// Part views some numbers of a flat tensor, from start on, in a shape. It shares their memory.
func (o *Ops) Part(flat Tensor, start int, shape ...int64) Tensor {
	size := int64(1)
	for _, length := range shape {
		size *= length
	}
	part := o.do(func(out *Tensor) { libtch.AtgNarrow(out, flat, 0, int64(start), size) })
	if len(shape) == 0 {
		return o.Unary(libtch.AtgSqueeze, part)
	}
	return o.do(func(out *Tensor) { libtch.AtgView(out, part, shape, len(shape)) })
}

// SumRows adds up a matrix's rows.
func (o *Ops) SumRows(t Tensor) Tensor {
	return o.do(func(out *Tensor) { libtch.AtgSumDimIntlist(out, t, []int64{0}, 1, 1, float32Type) })
}

// ReLUGradient sets dst to gradient where the ReLU's output is positive, and to 0 elsewhere.
func (o *Ops) ReLUGradient(dst, gradient, output Tensor) Tensor {
	return o.do(func(out *Tensor) { libtch.AtgThresholdBackwardGradInput(out, dst, gradient, output, o.scalar(0)) })
}

// Gradients has autograd work out the gradient of a sum by each of some tensors.
// It is nil for one that the sum does not depend on.
func (o *Ops) Gradients(sum Tensor, by []Tensor) []Tensor {
	gradients, root := make([]Tensor, len(by)), []Tensor{sum}
	// gotch's own RunBackward passes only the first of its inputs.
	o.do(func(*Tensor) { libtch.AtRunBackward(&root[0], 1, &by[0], len(by), &gradients[0], 0, 0) })
	for i, gradient := range gradients {
		if gradient == nil {
			continue
		}
		o.tensors = append(o.tensors, gradient)
		if !libtch.AtDefined(gradient) {
			gradients[i] = nil
		}
	}
	return gradients
}

// Transpose swaps a matrix's rows and columns, and shares its memory.
func (o *Ops) Transpose(t Tensor) Tensor { return o.Unary(libtch.AtgT, t) }

// Unary applies one of gotch's functions, as do the next three. One whose name
// ends in an underscore changes its first argument.
func (o *Ops) Unary(f func(*Tensor, Tensor), a Tensor) Tensor {
	return o.do(func(out *Tensor) { f(out, a) })
}

// Binary is Unary for two tensors.
func (o *Ops) Binary(f func(*Tensor, Tensor, Tensor), a, b Tensor) Tensor {
	return o.do(func(out *Tensor) { f(out, a, b) })
}

// Ternary is Unary for three tensors.
func (o *Ops) Ternary(f func(*Tensor, Tensor, Tensor, Tensor), a, b, c Tensor) Tensor {
	return o.do(func(out *Tensor) { f(out, a, b, c) })
}

// WithNumber is Unary for a tensor and a number.
func (o *Ops) WithNumber(f func(*Tensor, Tensor, libtch.Cscalar), a Tensor, v float64) Tensor {
	return o.do(func(out *Tensor) { f(out, a, o.scalar(v)) })
}
