//go:build torch

package torch

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/train/internal/native"
)

// Built reports whether this program has libtorch.
const Built = true

// learner shares each minibatch among its shards, and adds up their gradients.
type learner struct {
	native.Optimiser
	shards []*shard
	turns  chan struct{} // a shard holds a place here while it runs
}

func newLearner(weights []float32, layers []policy.Layer, device int32, options Options) (Learner, error) {
	l := &learner{turns: make(chan struct{}, parallel.Workers(options.Workers))}
	size, chunkSize := len(weights), cpuChunk
	if device != native.CPU {
		chunkSize = gpuChunk
	}
	table := kernel.Aligned(layers[0].Offset)
	for range max(options.Threads, 1) {
		l.shards = append(l.shards, &shard{
			Ops: native.NewOps(device), jobs: startThread(), layers: layers, chunkSize: chunkSize,
			table: table, tableGradient: kernel.Aligned(len(table)),
		})
	}
	err := l.run(l.shards[:1], func(_ int, s *shard) {
		s.Err = native.CheckDevice(device)
		l.Optimiser = native.NewOptimiser(s.Ops, size)
	})
	if err == nil {
		err = l.run(l.shards, func(_ int, s *shard) { s.weights, s.gradient = l.Weights, s.Zeros(size) })
	}
	if err == nil {
		err = l.Write(State{Weights: weights})
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// startThread returns a queue whose jobs run on one thread of their own. Closing the queue ends the thread.
func startThread() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		native.PrepareThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
}

// run does a job on each shard's thread, and returns the first error.
func (l *learner) run(shards []*shard, job func(i int, s *shard)) (err error) {
	var group sync.WaitGroup
	group.Add(len(shards))
	for i, s := range shards {
		l.turns <- struct{}{}
		s.jobs <- func() {
			defer group.Done()
			defer func() { <-l.turns }()
			defer parallel.Recover(&s.Err)
			job(i, s)
		}
	}
	group.Wait()
	for _, s := range shards {
		err = cmp.Or(err, s.Err)
	}
	return err
}

// once does a job on one thread, and frees the tensors that it made.
func (l *learner) once(job func(o *native.Ops)) error {
	return l.run(l.shards[:1], func(_ int, s *shard) { s.Scope(func() { job(s.Ops) }) })
}

// changeWeights is once for a job after which the shards need the first layer afresh.
func (l *learner) changeWeights(job func(o *native.Ops)) error {
	return l.once(func(o *native.Ops) {
		job(o)
		table := l.shards[0].table
		o.Download(table, o.Part(l.Weights, 0, int64(len(table))))
	})
}

func (l *learner) Backward(batch Batch, loss Loss) error {
	return l.run(l.shards, func(i int, s *shard) {
		n := len(l.shards)
		s.differentiate(batch, batch.Len()*i/n, batch.Len()*(i+1)/n, loss)
	})
}

func (l *learner) Step(adam Adam) (norm float64, err error) {
	err = l.changeWeights(func(o *native.Ops) {
		gradient := l.shards[0].gradient
		for _, s := range l.shards[1:] {
			o.Binary(libtch.AtgAdd_, gradient, s.gradient)
		}
		norm = l.Optimiser.Step(o, gradient, adam)
	})
	return norm, err
}

// eachPart pairs the slices of state with their tensors.
func (l *learner) eachPart(state State, job func(data []float32, t native.Tensor)) {
	tensors := []native.Tensor{l.Weights, l.Mean, l.Square}
	for i, data := range [][]float32{state.Weights, state.Mean, state.Square} {
		if data != nil {
			job(data, tensors[i])
		}
	}
}

func (l *learner) Read(dst State) error {
	return l.once(func(o *native.Ops) { l.eachPart(dst, o.Download) })
}

func (l *learner) Write(src State) error {
	return l.changeWeights(func(o *native.Ops) {
		l.eachPart(src, func(data []float32, t native.Tensor) { o.Assign(t, o.Floats(data)) })
	})
}

func (l *learner) Close() {
	_ = l.run(l.shards, func(_ int, s *shard) { s.Free() }) // any error was reported before
	for _, s := range l.shards {
		close(s.jobs)
	}
	l.shards = nil
}
