// Package native is the little of libtorch that the trainer calls for itself:
// a few operations whose tensors it frees by hand, and Adam. It goes through
// gotch's libtch, as package ts costs a finalizer for each tensor.
// Start at [Do]. Without the build tag torch, only the devices' names are here.
package native

import (
	"strconv"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// CPU is gotch's number for the CPU; GPUs count from 0.
const CPU = -1

// ParseDevice returns the number of cpu, cuda or cuda:N.
func ParseDevice(name string) (int32, error) {
	switch name {
	case "cpu":
		return CPU, nil
	case "cuda":
		return 0, nil
	}
	number, isGPU := strings.CutPrefix(name, "cuda:")
	index, err := strconv.ParseUint(number, 10, 7)
	if !isGPU || err != nil {
		return 0, usage.Errorf("`device` is %.40q, want cpu, cuda or cuda:N", name)
	}
	return int32(index), nil
}

// Adam holds the settings of one update (Kingma and Ba, 2015).
type Adam struct {
	Rate, Beta1, Beta2, Epsilon float64
	// WeightDecay is decoupled, as in AdamW.
	WeightDecay float64
	// MaxNorm caps the gradient's length, unless it is 0.
	MaxNorm float64
	// The weights from SlowFrom on move at SlowShare of the rate, unless that is 0.
	SlowFrom  int
	SlowShare float64
	// Step counts the updates, this one included.
	Step int64
}
