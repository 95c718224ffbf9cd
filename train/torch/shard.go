//go:build torch

package torch

import (
	"slices"

	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
)

// A chunk's first layer has about this many numbers. On a CPU they should stay
// in the cache; a GPU wants few, large calls.
const (
	cpuChunk = 1 << 17
	gpuChunk = 1 << 25
)

// shard is one thread, which works out the gradient of its part of a minibatch.
//
// The backward pass is written out, not left to autograd, for the first
// layer's sake: its gradient is another sum over bags, the inverse ones, which
// is many times faster than embedding_bag's own backward and the same on every run.
type shard struct {
	ops
	jobs     chan<- func()
	layers   []policy.Layer
	weights  tensor // shared by all shards
	gradient tensor

	chunk      chunk
	out, slope []float32
}

// table views the first layer of a flat tensor, with its bias as the last row.
func (s *shard) table(flat tensor) tensor {
	return s.matrix(flat, 0, s.layers[0].In+1, s.layers[0].Out)
}

func (s *shard) dense(flat tensor, l policy.Layer) (matrix, bias tensor) {
	return s.matrix(flat, l.Offset, l.In, l.Out), s.matrix(flat, l.BiasOffset(), 1, l.Out)
}

// differentiate sets the gradient from positions[low:high].
func (s *shard) differentiate(positions []env.Features, low, high int, loss Loss) {
	// Not quite zero: Adam's means for a rare input would decay to subnormal numbers, which are very slow.
	s.scope(func() { s.withNumber(libtch.AtgFill_, s.gradient, 1e-15) })
	limit := cpuChunk / s.layers[0].Out
	if s.device != cpu {
		limit = gpuChunk / s.layers[0].Out
	}
	// Every chunk pays for one pass over the table.
	limit = max(limit, s.layers[0].In)
	for low < high {
		end, rows := low, 0
		for ; end < high && rows < limit; end++ {
			rows += len(positions[end].Ends) + 1
		}
		s.chunk.fill(positions[low:end], s.layers[0].In)
		s.scope(func() {
			sums, hidden := s.forward()
			if s.err == nil {
				s.backward(sums, hidden, s.lossSlope(low, loss))
			}
		})
		low = end
	}
}

// forward leaves the chunk's scores, then its values, in s.out. It returns the
// hidden layers' outputs, the first of which is the top rows of sums.
func (s *shard) forward() (sums tensor, hidden []tensor) {
	sums = s.sumBags(s.table(s.weights), &s.chunk.inputs)
	x := s.binary(libtch.AtgAdd_, s.rows(sums, 0, s.chunk.actions), s.pick(sums, s.chunk.owner))
	for _, layer := range s.layers[1:] {
		hidden = append(hidden, s.unary(libtch.AtgRelu_, x))
		matrix, bias := s.dense(s.weights, layer)
		x = s.ternary(libtch.AtgAddmm, bias, x, matrix)
	}
	s.out = slices.Grow(s.out[:0], 2*s.chunk.actions)[:2*s.chunk.actions]
	s.download(s.out, s.transpose(x))
	return sums, hidden
}

// lossSlope asks loss about each position of the chunk, which starts at first.
func (s *shard) lossSlope(first int, loss Loss) tensor {
	s.slope = append(s.slope[:0], make([]float32, len(s.out))...)
	actions, edges := s.chunk.actions, s.chunk.members.edges
	for i := range len(edges) - 1 {
		part := func(all []float32) Outputs {
			return Outputs{all[edges[i]:edges[i+1]], all[actions:][edges[i]:edges[i+1]]}
		}
		loss(first+i, part(s.out), part(s.slope))
	}
	return s.transpose(s.matrix(s.floats(s.slope), 0, 2, actions))
}

// backward adds the chunk's gradient, given the loss's slope at the outputs.
// The slope at each hidden layer overwrites that layer's output.
func (s *shard) backward(sums tensor, hidden []tensor, slope tensor) {
	for i, x := range slices.Backward(hidden) {
		matrix, _ := s.dense(s.weights, s.layers[i+1])
		matrixSlope, biasSlope := s.dense(s.gradient, s.layers[i+1])
		s.ternary(libtch.AtgAddmm_, matrixSlope, s.transpose(x), slope)
		s.binary(libtch.AtgAdd_, biasSlope, s.sumRows(slope))
		slope = s.reluSlope(x, s.binary(libtch.AtgMm, slope, s.transpose(matrix)), x)
	}
	c := &s.chunk
	s.assign(s.rows(sums, c.actions, len(c.members.edges)-1), s.sumBags(slope, &c.members))
	c.users.invert(&c.inputs, s.layers[0].In+1)
	s.binary(libtch.AtgAdd_, s.table(s.gradient), s.sumBags(sums, &c.users))
}
