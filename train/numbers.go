package train

import (
	"math"

	"github.com/patience-rl/patience/agents/policy"
)

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// flushToZero rounds a negligible gradient to 0: its products would be subnormal numbers, which are very slow.
func flushToZero(gradient float64) float32 {
	if math.Abs(gradient) < 1e-20 {
		return 0
	}
	return float32(gradient)
}

// variance is that of some number of each item.
func variance[T any](items []T, number func(T) float64) float64 {
	var sum, squares float64
	for _, item := range items {
		x := number(item)
		sum += x
		squares += x * x
	}
	n := float64(len(items))
	return max(0, squares/n-sum*sum/(n*n))
}

// logSumExp is what turns scores into the logarithms of probs, their softmax, when taken away.
func logSumExp(scores []float32, probs []float64) float64 {
	best := policy.Best(scores)
	return float64(scores[best]) - math.Log(probs[best])
}
