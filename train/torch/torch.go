// Package torch computes the built-in networks' gradients and Adam's updates in
// libtorch, for package train. Start at [Learner]. It needs the build tag torch;
// without it, New returns ErrNotBuilt. For a network of your own, see package autograd.
package torch

import (
	"errors"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/train/internal/native"
)

// ErrNotBuilt is New's error in a program that was built without libtorch.
var ErrNotBuilt = errors.New("this program was built without libtorch and cannot train; " +
	"`make build` in Patience's source folder builds one that can")

// Options say where a Learner computes.
type Options struct {
	// Device is cpu, cuda or cuda:N.
	Device string
	// Threads is the number of parts that a minibatch is cut into, each for one
	// thread of libtorch. It sets the order of sums, and so results' last bits.
	Threads int
	// Workers is how many of those threads run at once. Results do not depend on it.
	Workers int
}

// Batch is a minibatch of positions, with the first layer of their network, which
// runs in Go. That layer's table is the start of the weights. The methods are
// called concurrently for different positions.
type Batch interface {
	Len() int
	// Choices counts the i-th position's actions or lines.
	Choices(i int) int
	// Embed sets sums to the first layer's sums, choice after choice.
	Embed(sums, table []float32, i int)
	// Unembed adds to the table's gradient, given the gradient by those sums, which it may change.
	Unembed(tableGradient, gradient []float32, i int)
}

// Outputs holds one number of each kind for each choice of a position. A network that is no
// policy has no Values, and all its outputs in Scores, choice after choice.
type Outputs struct{ Scores, Values []float32 }

// Loss sets gradient, which starts as zeros, to the derivatives of the i-th
// position's loss by its outputs. It is called concurrently for different i.
type Loss func(i int, out, gradient Outputs)

// Adam holds the settings of one update: Rate, Beta1, Beta2, Epsilon, WeightDecay, MaxNorm and Step.
type Adam = native.Adam

// Learner trains a network's weights in place. Its methods must not be called concurrently.
type Learner interface {
	// Backward works out the gradient of the sum of the positions' losses.
	Backward(batch Batch, loss Loss) error
	// Step moves the weights against that gradient and returns its length. If
	// the length is not finite, nothing moves.
	Step(Adam) (norm float64, err error)
	// State returns the weights and Adam's two means. SetState takes tensors of the same names and shapes.
	State() (map[string]safetensors.Tensor, error)
	SetState(map[string]safetensors.Tensor) error
	// Close frees the learner's memory.
	Close()
}

// New returns the learner of a network's weights, given the layers after its first.
func New(weights []float32, layers []policy.Layer, options Options) (Learner, error) {
	device, err := native.ParseDevice(options.Device)
	if err != nil {
		return nil, err
	}
	return newLearner(weights, layers, device, options)
}
