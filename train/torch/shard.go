//go:build torch

package torch

import (
	"cmp"
	"slices"

	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/train/internal/native"
)

// A chunk's first layer has about this many numbers. On a CPU they should stay
// in the cache; a GPU wants few, large calls.
const (
	cpuChunk = 1 << 15
	gpuChunk = 1 << 24
)

// shard works out the gradient of its part of a minibatch, on one thread.
//
// The first layer is a sum of rows, and its gradient a sum into the same rows.
// The policy's own kernels do both in half the time of libtorch's
// embedding_bag, so the backward pass is written out, and not left to autograd.
type shard struct {
	*learner
	gradient      native.Tensor
	tableGradient []float32

	// Scratch space: the first layer of each choice, the outputs, and their gradients.
	sums, out, outGradient []float32
}

func dense(o *native.Ops, flat native.Tensor, l policy.Layer) (matrix, bias native.Tensor) {
	return o.Part(flat, l.Offset, int64(l.In), int64(l.Out)), o.Part(flat, l.BiasOffset(), 1, int64(l.Out))
}

// chunk is the positions of a batch from low up to high.
type chunk struct {
	Batch
	low, high, choices int
}

// each gives every position its part of some numbers, of which each choice has width.
func (c chunk) each(width int, visit func(i, start, end int)) {
	for i, start := c.low, 0; i < c.high; i++ {
		end := start + c.Choices(i)*width
		visit(i, start, end)
		start = end
	}
}

// differentiate sets the gradient from the positions from low up to high.
func (s *shard) differentiate(batch Batch, low, high int, loss Loss) error {
	chunkSize := gpuChunk
	if s.device == native.CPU {
		chunkSize = cpuChunk
	}
	clear(s.tableGradient)
	err := native.Do(s.device, func(o *native.Ops) { o.WithNumber(libtch.AtgFill_, s.gradient, native.GradientFloor) })
	for low < high && err == nil {
		c := chunk{Batch: batch, low: low, high: low}
		for ; c.high < high && c.choices*s.layers[0].In < chunkSize; c.high++ {
			c.choices += batch.Choices(c.high)
		}
		err = native.Do(s.device, func(o *native.Ops) {
			hidden, outputs := s.forward(o, c)
			s.backward(o, c, hidden, s.lossGradient(o, c, outputs, loss))
		})
		low = c.high
	}
	return cmp.Or(err, native.Do(s.device, func(o *native.Ops) {
		o.Binary(libtch.AtgAdd_, o.Part(s.gradient, 0, int64(len(s.tableGradient))), o.Floats(s.tableGradient))
	}))
}

// forward returns the outputs of the hidden layers, and of the last.
func (s *shard) forward(o *native.Ops, c chunk) (hidden []native.Tensor, outputs native.Tensor) {
	width, table := s.layers[0].In, s.weights[:s.layers[0].Offset]
	s.sums = slices.Grow(s.sums[:0], c.choices*width)[:c.choices*width]
	c.each(width, func(i, start, end int) { c.Embed(s.sums[start:end], table, i) })
	x := o.Floats(s.sums, int64(c.choices), int64(width))
	for _, layer := range s.layers {
		hidden = append(hidden, o.Unary(libtch.AtgRelu_, x))
		matrix, bias := dense(o, s.Weights, layer)
		x = o.Ternary(libtch.AtgAddmm, bias, x, matrix)
	}
	return hidden, x
}

// policyOutputs are a score and a value. A network with more is no policy.
const policyOutputs = 2

// lossGradient asks loss about each position of the chunk, and returns its gradient by the outputs.
func (s *shard) lossGradient(o *native.Ops, c chunk, outputs native.Tensor, loss Loss) native.Tensor {
	width := s.layers[len(s.layers)-1].Out
	s.out = slices.Grow(s.out[:0], width*c.choices)[:width*c.choices]
	s.outGradient = append(s.outGradient[:0], make([]float32, len(s.out))...)
	if width != policyOutputs {
		o.Download(s.out, outputs)
		c.each(width, func(i, start, end int) {
			loss(i, Outputs{Scores: s.out[start:end]}, Outputs{Scores: s.outGradient[start:end]})
		})
		return o.Floats(s.outGradient, int64(c.choices), int64(width))
	}
	// Transposed, a policy's outputs are all its scores and then all its values.
	o.Download(s.out, o.Transpose(outputs))
	c.each(1, func(i, start, end int) {
		part := func(all []float32) Outputs { return Outputs{all[start:end], all[c.choices:][start:end]} }
		loss(i, part(s.out), part(s.outGradient))
	})
	return o.Transpose(o.Floats(s.outGradient, policyOutputs, int64(c.choices)))
}

// backward adds the chunk's gradient, given the loss's gradient by the outputs.
// The gradient by each hidden layer overwrites that layer's output.
func (s *shard) backward(o *native.Ops, c chunk, hidden []native.Tensor, gradient native.Tensor) {
	for i, x := range slices.Backward(hidden) {
		matrix, _ := dense(o, s.Weights, s.layers[i])
		matrixGradient, biasGradient := dense(o, s.gradient, s.layers[i])
		o.Ternary(libtch.AtgAddmm_, matrixGradient, o.Transpose(x), gradient)
		o.Binary(libtch.AtgAdd_, biasGradient, o.SumRows(gradient))
		gradient = o.ReLUGradient(x, o.Binary(libtch.AtgMm, gradient, o.Transpose(matrix)), x)
	}
	o.Download(s.sums, gradient)
	c.each(s.layers[0].In, func(i, start, end int) { c.Unembed(s.tableGradient, s.sums[start:end], i) })
}
