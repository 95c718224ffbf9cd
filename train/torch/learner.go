//go:build torch

package torch

import (
	"cmp"
	"math"
	"sync"

	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// learner keeps each part of its State in one flat tensor, so that an update
// is a few long operations whatever the network's depth.
type learner struct {
	shards                []*shard
	turns                 chan struct{} // a shard holds a place here while it runs
	weights, mean, square tensor
}

func newLearner(network *policy.Network, device int32, options Options) (Learner, error) {
	l := &learner{turns: make(chan struct{}, parallel.Workers(options.Workers))}
	for range max(options.Threads, 1) {
		l.shards = append(l.shards, &shard{
			ops: ops{device: device, results: new([4]tensor)}, jobs: startThread(), layers: network.Layers(),
		})
	}
	size := len(network.Weights)
	err := l.run(l.shards[:1], func(_ int, s *shard) {
		s.err = checkDevice(device)
		l.weights, l.mean, l.square = s.floats(network.Weights), s.zeros(size), s.zeros(size)
	})
	if err == nil {
		err = l.run(l.shards, func(_ int, s *shard) { s.weights, s.gradient = l.weights, s.zeros(size) })
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func checkDevice(device int32) error {
	if device == cpu {
		return nil
	}
	count := libtch.AtcCudaDeviceCount()
	if err := lastError(); err != nil || count < 1 {
		return usage.Errorf("--device cuda: libtorch finds no GPU. Either this machine has no NVIDIA GPU and driver " +
			"(nvidia-smi tells), or libtorch is a CPU build (`make build DEVICE=cuda` builds with CUDA); or use --device cpu")
	}
	if device >= count {
		return usage.Errorf("--device cuda:%d: the GPUs are numbered from 0 to %d", device, count-1)
	}
	return nil
}

// run does a job on each shard's thread, and returns the first error.
func (l *learner) run(shards []*shard, job func(i int, s *shard)) (err error) {
	var group sync.WaitGroup
	group.Add(len(shards))
	for i, s := range shards {
		l.turns <- struct{}{}
		s.jobs <- func() {
			job(i, s)
			<-l.turns
			group.Done()
		}
	}
	group.Wait()
	for _, s := range shards {
		err = cmp.Or(err, s.err)
	}
	return err
}

// once does a job on one thread, and frees the tensors that it made.
func (l *learner) once(job func(o *ops)) error {
	return l.run(l.shards[:1], func(_ int, s *shard) { s.scope(func() { job(&s.ops) }) })
}

func (l *learner) Backward(positions []env.Features, loss Loss) error {
	return l.run(l.shards, func(i int, s *shard) {
		n := len(l.shards)
		s.differentiate(positions, len(positions)*i/n, len(positions)*(i+1)/n, loss)
	})
}

func (l *learner) Step(adam Adam) (norm float64, err error) {
	err = l.once(func(o *ops) {
		gradient := l.shards[0].gradient
		for _, s := range l.shards[1:] {
			o.binary(libtch.AtgAdd_, gradient, s.gradient)
		}
		squared := make([]float32, 1)
		o.download(squared, o.binary(libtch.AtgDot, gradient, gradient))
		norm = math.Sqrt(float64(squared[0]))
		if math.IsNaN(norm) || math.IsInf(norm, 0) {
			return
		}
		if adam.MaxNorm > 0 && norm > adam.MaxNorm {
			o.withNumber(libtch.AtgMulScalar_, gradient, adam.MaxNorm/norm)
		}
		l.update(o, gradient, adam)
	})
	return norm, err
}

func (l *learner) update(o *ops, gradient tensor, adam Adam) {
	o.blend(l.mean, gradient, 1-adam.Beta1)
	o.blend(l.square, o.binary(libtch.AtgMul_, gradient, gradient), 1-adam.Beta2)
	if adam.Rate == 0 {
		return
	}
	if adam.WeightDecay > 0 {
		o.withNumber(libtch.AtgMulScalar_, l.weights, 1-adam.Rate*adam.WeightDecay)
	}
	// The rate and both corrections for bias are folded into the divisor.
	meanBias := 1 - math.Pow(adam.Beta1, float64(adam.Step))
	rootBias := math.Sqrt(1 - math.Pow(adam.Beta2, float64(adam.Step)))
	divisor := o.binary(libtch.AtgSqrtOut, gradient, l.square)
	o.withNumber(libtch.AtgAddScalar_, divisor, adam.Epsilon*rootBias)
	o.withNumber(libtch.AtgMulScalar_, divisor, -meanBias/(adam.Rate*rootBias))
	o.ternary(libtch.AtgAddcdiv_, l.weights, l.mean, divisor)
}

// eachPart pairs the slices of state with their tensors.
func (l *learner) eachPart(state State, job func(o *ops, data []float32, t tensor)) error {
	return l.once(func(o *ops) {
		tensors := []tensor{l.weights, l.mean, l.square}
		for i, data := range [][]float32{state.Weights, state.Mean, state.Square} {
			if data != nil {
				job(o, data, tensors[i])
			}
		}
	})
}

func (l *learner) Read(dst State) error { return l.eachPart(dst, (*ops).download) }

func (l *learner) Write(src State) error {
	return l.eachPart(src, func(o *ops, data []float32, t tensor) { o.assign(t, o.floats(data)) })
}

func (l *learner) Close() {
	_ = l.run(l.shards, func(_ int, s *shard) { s.freeFrom(0, 0) }) // any error was reported before
	for _, s := range l.shards {
		close(s.jobs)
	}
	l.shards = nil
}
