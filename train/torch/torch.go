// Package torch computes a policy network's gradients and Adam's updates in
// libtorch. It is the only importer of gotch, and does so only under the build
// tag torch; without the tag, New returns ErrNotBuilt.
package torch

import (
	"errors"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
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

// Outputs holds one number of each kind for each legal action of a position.
type Outputs struct{ Scores, Values []float32 }

// Loss sets slope, which starts as zeros, to the derivatives of the i-th
// position's loss by its outputs. It is called concurrently for different i.
type Loss func(i int, out, slope Outputs)

// Adam holds the settings of one update (Kingma and Ba, 2015).
type Adam struct {
	Rate, Beta1, Beta2, Epsilon float64
	// WeightDecay is decoupled, as in AdamW.
	WeightDecay float64
	// MaxNorm caps the gradient's length, unless it is 0.
	MaxNorm float64
	// Step counts the updates, this one included.
	Step int64
}

// State is all that a Learner remembers: the weights, and the running mean and
// mean square of their gradients. A nil slice is skipped.
type State struct{ Weights, Mean, Square []float32 }

// Learner trains its own copy of a network. Its methods must not be called concurrently.
type Learner interface {
	// Backward works out the gradient of the sum of the positions' losses.
	Backward(positions []env.Features, loss Loss) error
	// Step moves the weights against that gradient and returns its length. If
	// the length is not finite, nothing moves.
	Step(Adam) (norm float64, err error)
	// Read copies the learner's state to dst, and Write replaces it with src.
	Read(dst State) error
	Write(src State) error
	// Close frees the learner's memory and threads.
	Close()
}

// New returns a learner that starts from the network's weights.
func New(network *policy.Network, options Options) (Learner, error) {
	device, err := parseDevice(options.Device)
	if err != nil {
		return nil, err
	}
	return newLearner(network, device, options)
}

// cpu is gotch's number for the CPU; GPUs count from 0.
const cpu = -1

func parseDevice(name string) (int32, error) {
	switch name {
	case "cpu":
		return cpu, nil
	case "cuda":
		return 0, nil
	}
	number, isGPU := strings.CutPrefix(name, "cuda:")
	index, err := strconv.ParseUint(number, 10, 7)
	if !isGPU || err != nil {
		return 0, usage.Errorf("--device is %.40q, want cpu, cuda or cuda:N", name)
	}
	return int32(index), nil
}
