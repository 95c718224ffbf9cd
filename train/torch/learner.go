//go:build torch

package torch

import (
	"context"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/train/internal/native"
)

// Built reports whether this program has libtorch.
const Built = true

// learner shares each minibatch among its shards, and adds up their gradients.
type learner struct {
	native.Optimiser
	device  int32
	workers int
	// weights is the caller's copy of the optimiser's.
	weights []float32
	layers  []policy.Layer
	shards  []shard
}

func newLearner(weights []float32, layers []policy.Layer, device int32, options Options) (Learner, error) {
	l := &learner{device: device, workers: options.Workers, weights: weights, layers: layers}
	err := native.Do(device, func(o *native.Ops) {
		o.Err = native.CheckDevice(device)
		l.Optimiser = native.NewOptimiser(o, len(weights), max(options.Threads, 1))
		o.Assign(l.Weights, o.Floats(weights))
	})
	if err != nil {
		l.Close()
		return nil, err
	}
	for _, gradient := range l.Gradients {
		l.shards = append(l.shards, shard{learner: l, gradient: gradient, tableGradient: kernel.Aligned(layers[0].Offset)})
	}
	return l, nil
}

func (l *learner) Backward(batch Batch, loss Loss) error {
	n := len(l.shards)
	return parallel.Ranges(context.Background(), n, l.workers, 1, func(low, high int) (err error) {
		for i := low; i < high && err == nil; i++ {
			err = l.shards[i].differentiate(batch, batch.Len()*i/n, batch.Len()*(i+1)/n, loss)
		}
		return err
	})
}

func (l *learner) Step(adam Adam) (norm float64, err error) {
	err = native.Do(l.device, func(o *native.Ops) {
		norm = l.Optimiser.Step(o, adam)
		o.Download(l.weights, l.Weights)
	})
	return norm, err
}

// saved gives the optimiser's tensors their names in a checkpoint.
func (l *learner) saved() map[string]native.Tensor {
	return map[string]native.Tensor{"weights": l.Weights, "adam.mean": l.Mean, "adam.square": l.Square}
}

func (l *learner) State() (map[string]safetensors.Tensor, error) {
	state, size := map[string]safetensors.Tensor{}, len(l.weights)
	return state, native.Do(l.device, func(o *native.Ops) {
		for name, tensor := range l.saved() {
			state[name] = safetensors.Tensor{Shape: []int{size}, Data: o.Numbers(tensor, size)}
		}
	})
}

func (l *learner) SetState(state map[string]safetensors.Tensor) error {
	return native.Do(l.device, func(o *native.Ops) {
		for name, tensor := range l.saved() {
			o.Assign(tensor, o.Floats(state[name].Data))
		}
		o.Download(l.weights, l.Weights)
	})
}
