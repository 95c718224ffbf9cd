//go:build !torch

package torch

import "github.com/patience-rl/patience/agents/policy"

// Built reports whether this program has libtorch.
const Built = false

func newLearner([]float32, []policy.Layer, int32, Options) (Learner, error) { return nil, ErrNotBuilt }
