package train

import (
	"iter"
	"math"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
)

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// flush rounds a negligible slope to 0: its products would be subnormal numbers, which are very slow.
func flush(slope float64) float32 {
	if math.Abs(slope) < 1e-20 {
		return 0
	}
	return float32(slope)
}

// logSumExp is what turns scores into the logarithms of probs, their softmax, when taken away.
func logSumExp(scores []float32, probs []float64) float64 {
	best := policy.Best(scores)
	return float64(scores[best]) - math.Log(probs[best])
}

// evenParts cuts items into n parts, or fewer if there are too few.
func evenParts[T any](items []T, n int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		n := min(n, len(items))
		for i := 0; i < n && yield(items[len(items)*i/n:len(items)*(i+1)/n]); i++ {
		}
	}
}

func shuffle[T any](items []T, rng *env.Rand) {
	for n := len(items); n > 1; n-- {
		pick := rng.IntN(n)
		items[n-1], items[pick] = items[pick], items[n-1]
	}
}
