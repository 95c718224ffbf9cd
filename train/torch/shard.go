//go:build torch

package torch

import (
	"slices"

	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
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
	// weights and table, a copy of their first layer with its bias as the last row, are shared by all shards.
	weights native.Tensor
	table   []float32

	gradient      native.Tensor
	tableGradient []float32

	// Scratch space: the first layer of each action and of one position, the outputs, and their gradients.
	sums, shared, out, outGradient []float32
}

func (s *shard) dense(flat native.Tensor, l policy.Layer) (matrix, bias native.Tensor) {
	return s.Part(flat, l.Offset, int64(l.In), int64(l.Out)), s.Part(flat, l.BiasOffset(), 1, int64(l.Out))
}

// differentiate sets the gradient from positions[low:high].
func (s *shard) differentiate(positions []env.Features, low, high int, loss Loss) {
	s.Scope(func() { s.WithNumber(libtch.AtgFill_, s.gradient, native.GradientFloor) })
	clear(s.tableGradient)
	for low < high && s.Err == nil {
		end, actions := low, 0
		for ; end < high && actions*len(s.shared) < s.chunkSize; end++ {
			actions += len(positions[end].Ends)
		}
		chunk := positions[low:end]
		s.Scope(func() {
			hidden := s.forward(chunk, actions)
			if s.Err == nil {
				s.backward(chunk, hidden, s.lossGradient(chunk, low, loss))
			}
		})
		low = end
	}
	s.Scope(func() {
		s.Binary(libtch.AtgAdd_, s.Part(s.gradient, 0, int64(len(s.tableGradient))), s.Floats(s.tableGradient))
	})
}

// forward leaves the chunk's scores, then its values, in s.out. It returns the hidden layers' outputs.
func (s *shard) forward(chunk []env.Features, actions int) (hidden []native.Tensor) {
	level, width := kernel.Best(), len(s.shared)
	s.sums = slices.Grow(s.sums[:0], actions*width)[:actions*width]
	sums, bias := s.sums, s.table[len(s.table)-width:]
	for i := range chunk {
		level.AddRows(s.shared, bias, s.table, chunk[i].Shared)
		for action := range chunk[i].Ends {
			level.AddRows(sums[:width], s.shared, s.table, chunk[i].Of(action))
			sums = sums[width:]
		}
	}
	x := s.Floats(s.sums, int64(actions), int64(width))
	for _, layer := range s.layers[1:] {
		hidden = append(hidden, s.Unary(libtch.AtgRelu_, x))
		matrix, bias := s.dense(s.weights, layer)
		x = s.Ternary(libtch.AtgAddmm, bias, x, matrix)
	}
	s.out = slices.Grow(s.out[:0], 2*actions)[:2*actions]
	s.Download(s.out, s.Transpose(x))
	return hidden
}

// lossGradient asks loss about each position of the chunk, which starts at first.
func (s *shard) lossGradient(chunk []env.Features, first int, loss Loss) native.Tensor {
	s.outGradient = append(s.outGradient[:0], make([]float32, len(s.out))...)
	actions, start := len(s.out)/2, 0
	for i := range chunk {
		end := start + len(chunk[i].Ends)
		part := func(all []float32) Outputs { return Outputs{all[start:end], all[actions:][start:end]} }
		loss(first+i, part(s.out), part(s.outGradient))
		start = end
	}
	return s.Transpose(s.Floats(s.outGradient, 2, int64(actions)))
}

// backward adds the chunk's gradient, given the loss's gradient by the outputs.
// The gradient by each hidden layer overwrites that layer's output.
func (s *shard) backward(chunk []env.Features, hidden []native.Tensor, gradient native.Tensor) {
	for i, x := range slices.Backward(hidden) {
		matrix, _ := s.dense(s.weights, s.layers[i+1])
		matrixGradient, biasGradient := s.dense(s.gradient, s.layers[i+1])
		s.Ternary(libtch.AtgAddmm_, matrixGradient, s.Transpose(x), gradient)
		s.Binary(libtch.AtgAdd_, biasGradient, s.SumRows(gradient))
		gradient = s.ReLUGradient(x, s.Binary(libtch.AtgMm, gradient, s.Transpose(matrix)), x)
	}
	s.Download(s.sums, gradient)

	level, width := kernel.Best(), len(s.shared)
	byAction, biasGradient := s.sums, s.tableGradient[len(s.tableGradient)-width:]
	for i := range chunk {
		clear(s.shared)
		for action := range chunk[i].Ends {
			level.AddToRows(s.tableGradient, chunk[i].Of(action), byAction[:width])
			level.AddToRows(s.shared, onlyRow, byAction[:width])
			byAction = byAction[width:]
		}
		level.AddToRows(s.tableGradient, chunk[i].Shared, s.shared)
		level.AddToRows(biasGradient, onlyRow, s.shared)
	}
}

var onlyRow = []uint16{0}
