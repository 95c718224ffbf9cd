//go:build !torch

package torch

import "github.com/patience-rl/patience/agents/policy"

// Built reports whether this program has libtorch.
const Built = false

func newLearner(*policy.Network, int32, Options) (Learner, error) { return nil, ErrNotBuilt }
