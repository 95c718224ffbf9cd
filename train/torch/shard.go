//go:build torch

package torch

import (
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

// shard is one thread, which works out the gradient of its part of a minibatch.
//
// The first layer is a sum of rows, and its gradient a sum into the same rows.
// The policy's own kernels do both in half the time of libtorch's
// embedding_bag, so the backward pass is written out, and not left to autograd.
type shard struct {
	*native.Ops
	jobs      chan<- func()
	layers    []policy.Layer
	chunkSize int
	// weights and table, a copy of their first layer, are shared by all shards.
	weights native.Tensor
	table   []float32

	gradient      native.Tensor
	tableGradient []float32

	// Scratch space: the first layer of each choice, the outputs, and their gradients.
	sums, out, outGradient []float32
}

func (s *shard) dense(flat native.Tensor, l policy.Layer) (matrix, bias native.Tensor) {
	return s.Part(flat, l.Offset, int64(l.In), int64(l.Out)), s.Part(flat, l.BiasOffset(), 1, int64(l.Out))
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
func (s *shard) differentiate(batch Batch, low, high int, loss Loss) {
	s.Scope(func() { s.WithNumber(libtch.AtgFill_, s.gradient, native.GradientFloor) })
	clear(s.tableGradient)
	for low < high && s.Err == nil {
		c := chunk{Batch: batch, low: low, high: low}
		for ; c.high < high && c.choices*s.layers[0].In < s.chunkSize; c.high++ {
			c.choices += batch.Choices(c.high)
		}
		s.Scope(func() {
			hidden := s.forward(c)
			if s.Err == nil {
				s.backward(c, hidden, s.lossGradient(c, loss))
			}
		})
		low = c.high
	}
	s.Scope(func() {
		s.Binary(libtch.AtgAdd_, s.Part(s.gradient, 0, int64(len(s.tableGradient))), s.Floats(s.tableGradient))
	})
}

func (s *shard) outputs() int { return s.layers[len(s.layers)-1].Out }

// byKind turns a policy's outputs into all its scores and then all its values, and back.
func (s *shard) byKind(outputs native.Tensor) native.Tensor {
	if s.outputs() == policyOutputs {
		return s.Transpose(outputs)
	}
	return outputs
}

const policyOutputs = 2

// forward leaves the chunk's outputs in s.out. It returns the hidden layers' outputs.
func (s *shard) forward(c chunk) (hidden []native.Tensor) {
	width := s.layers[0].In
	s.sums = slices.Grow(s.sums[:0], c.choices*width)[:c.choices*width]
	c.each(width, func(i, start, end int) { c.Embed(s.sums[start:end], s.table, i) })
	x := s.Floats(s.sums, int64(c.choices), int64(width))
	for _, layer := range s.layers {
		hidden = append(hidden, s.Unary(libtch.AtgRelu_, x))
		matrix, bias := s.dense(s.weights, layer)
		x = s.Ternary(libtch.AtgAddmm, bias, x, matrix)
	}
	s.out = slices.Grow(s.out[:0], s.outputs()*c.choices)[:s.outputs()*c.choices]
	s.Download(s.out, s.byKind(x))
	return hidden
}

// lossGradient asks loss about each position of the chunk.
func (s *shard) lossGradient(c chunk, loss Loss) native.Tensor {
	s.outGradient = append(s.outGradient[:0], make([]float32, len(s.out))...)
	c.each(1, func(i, start, end int) {
		part := func(all []float32) Outputs {
			if s.outputs() != policyOutputs {
				return Outputs{Scores: all[start*s.outputs() : end*s.outputs()]}
			}
			return Outputs{all[start:end], all[c.choices:][start:end]}
		}
		loss(i, part(s.out), part(s.outGradient))
	})
	if s.outputs() != policyOutputs {
		return s.Floats(s.outGradient, int64(c.choices), int64(s.outputs()))
	}
	return s.byKind(s.Floats(s.outGradient, policyOutputs, int64(c.choices)))
}

// backward adds the chunk's gradient, given the loss's gradient by the outputs.
// The gradient by each hidden layer overwrites that layer's output.
func (s *shard) backward(c chunk, hidden []native.Tensor, gradient native.Tensor) {
	for i, x := range slices.Backward(hidden) {
		matrix, _ := s.dense(s.weights, s.layers[i])
		matrixGradient, biasGradient := s.dense(s.gradient, s.layers[i])
		s.Ternary(libtch.AtgAddmm_, matrixGradient, s.Transpose(x), gradient)
		s.Binary(libtch.AtgAdd_, biasGradient, s.SumRows(gradient))
		gradient = s.ReLUGradient(x, s.Binary(libtch.AtgMm, gradient, s.Transpose(matrix)), x)
	}
	s.Download(s.sums, gradient)
	c.each(s.layers[0].In, func(i, start, end int) { c.Unembed(s.tableGradient, s.sums[start:end], i) })
}
