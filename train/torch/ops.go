//go:build torch

package torch

import (
	"unsafe"

	"github.com/sugarme/gotch/libtch"
)

type tensor = libtch.Ctensor

// libtorch's numbers for element types.
const (
	int32Type   = 3
	float32Type = 6
)

// ops calls libtorch from one thread. It owns the tensors that it makes, and
// after an error it does nothing, so that callers check once, at the end.
type ops struct {
	device  int32
	results *[4]tensor // apart from the rest, as C may not see Go pointers
	tensors []tensor
	scalars []libtch.Cscalar
	err     error
}

// do runs one operation, and returns the first tensor that it makes.
func (o *ops) do(call func(out *tensor)) tensor {
	if o.err != nil {
		return nil
	}
	*o.results = [4]tensor{}
	call(&o.results[0])
	o.err = lastError()
	for _, t := range o.results {
		if t != nil {
			o.tensors = append(o.tensors, t)
		}
	}
	return o.results[0]
}

// scope runs work and frees the tensors that it made.
func (o *ops) scope(work func()) {
	tensors, scalars := len(o.tensors), len(o.scalars)
	work()
	o.freeFrom(tensors, scalars)
}

func (o *ops) freeFrom(tensors, scalars int) {
	for _, t := range o.tensors[tensors:] {
		libtch.AtFree(t)
	}
	for _, s := range o.scalars[scalars:] {
		libtch.AtsFree(s)
	}
	o.tensors, o.scalars = o.tensors[:tensors], o.scalars[:scalars]
}

func (o *ops) scalar(v float64) libtch.Cscalar {
	o.scalars = append(o.scalars, libtch.AtsFloat(v))
	return o.scalars[len(o.scalars)-1]
}

func (o *ops) upload(data unsafe.Pointer, kind int, shape ...int64) tensor {
	t := o.do(func(out *tensor) { *out = libtch.AtTensorOfData(data, shape, uint(len(shape)), 4, kind) })
	return o.do(func(out *tensor) { libtch.AtgTo(out, t, o.device) })
}

func (o *ops) floats(data []float32) tensor {
	return o.upload(unsafe.Pointer(unsafe.SliceData(data)), float32Type, int64(len(data)))
}

func (o *ops) ints(data []int32) tensor {
	return o.upload(unsafe.Pointer(unsafe.SliceData(data)), int32Type, int64(len(data)))
}

func (o *ops) download(dst []float32, t tensor) {
	o.do(func(*tensor) { libtch.AtCopyData(t, unsafe.Pointer(&dst[0]), uint(len(dst)), 4) })
}

func (o *ops) assign(dst, src tensor) { o.do(func(*tensor) { libtch.AtCopy_(dst, src) }) }

func (o *ops) zeros(n int) tensor {
	return o.do(func(out *tensor) { libtch.AtgZeros(out, []int64{int64(n)}, 1, float32Type, o.device) })
}

// rows is t[start:start+n], sharing t's memory.
func (o *ops) rows(t tensor, start, n int) tensor {
	return o.do(func(out *tensor) { libtch.AtgNarrow(out, t, 0, int64(start), int64(n)) })
}

// matrix views a part of a flat tensor as a matrix.
func (o *ops) matrix(flat tensor, start, height, width int) tensor {
	part := o.rows(flat, start, height*width)
	return o.do(func(out *tensor) { libtch.AtgView(out, part, []int64{int64(height), int64(width)}, 2) })
}

// sumBags adds up the table's rows in each bag.
func (o *ops) sumBags(table tensor, b *bags) tensor {
	index, edges := o.ints(b.index), o.ints(b.edges)
	const sum, withLastEdge, noPadding = 0, 1, -1
	return o.do(func(out *tensor) {
		libtch.Atg_EmbeddingBagForwardOnly(out, table, index, edges, 0, sum, 0, nil, withLastEdge, noPadding)
	})
}

// pick gathers rows by number.
func (o *ops) pick(t tensor, rows []int32) tensor {
	index := o.ints(rows)
	return o.do(func(out *tensor) { libtch.AtgIndexSelect(out, t, 0, index) })
}

func (o *ops) sumRows(t tensor) tensor {
	return o.do(func(out *tensor) { libtch.AtgSumDimIntlist(out, t, []int64{0}, 1, 1, float32Type) })
}

// reluSlope sets dst to slope where the ReLU's output is positive, and to 0 elsewhere.
func (o *ops) reluSlope(dst, slope, output tensor) tensor {
	return o.do(func(out *tensor) { libtch.AtgThresholdBackwardGradInput(out, dst, slope, output, o.scalar(0)) })
}

// blend moves dst a share of the way to target.
func (o *ops) blend(dst, target tensor, share float64) {
	o.do(func(out *tensor) { libtch.AtgLerp_(out, dst, target, o.scalar(share)) })
}

func (o *ops) transpose(t tensor) tensor { return o.unary(libtch.AtgT, t) }

// The rest apply one of gotch's functions. Those whose names end in an
// underscore change their first argument.

func (o *ops) unary(f func(*tensor, tensor), a tensor) tensor {
	return o.do(func(out *tensor) { f(out, a) })
}

func (o *ops) binary(f func(*tensor, tensor, tensor), a, b tensor) tensor {
	return o.do(func(out *tensor) { f(out, a, b) })
}

func (o *ops) ternary(f func(*tensor, tensor, tensor, tensor), a, b, c tensor) tensor {
	return o.do(func(out *tensor) { f(out, a, b, c) })
}

func (o *ops) withNumber(f func(*tensor, tensor, libtch.Cscalar), a tensor, v float64) tensor {
	return o.do(func(out *tensor) { f(out, a, o.scalar(v)) })
}
