package policy

import (
	"math"

	"github.com/patience-rl/patience/env"
)

// Best returns the place of the highest score, the first if several tie.
func Best(scores []float32) int {
	best := 0
	for i, score := range scores {
		if score > scores[best] {
			best = i
		}
	}
	return best
}

// Softmax appends the probabilities that scores give at a temperature above 0.
// Playing and training both use it, on the legal actions alone.
func Softmax(dst []float64, scores []float32, temperature float64) []float64 {
	start, top, total := len(dst), float64(scores[Best(scores)]), 0.0
	for _, score := range scores {
		weight := Exp((float64(score) - top) / temperature)
		dst = append(dst, weight)
		total += weight
	}
	for i := start; i < len(dst); i++ {
		dst[i] /= total
	}
	return dst
}

// Sample draws a place with the given probabilities.
func Sample(probs []float64, rng *env.Rand) int {
	left := float64(rng.Float64())
	for i, p := range probs {
		left -= p
		if left < 0 {
			return i
		}
	}
	return len(probs) - 1
}

// Exp is e^x for x <= 0, to 8 digits, and never quite 0. It stands in for
// math.Exp, whose last bits depend on the CPU.
func Exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	x = max(x, -700)
	halvings := int(0.5 - float64(x*math.Log2E))
	r := x + float64(float64(halvings)*math.Ln2)
	sum := 1.0 / 5040
	for _, term := range [...]float64{1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1} {
		sum = float64(sum*r) + term
	}
	return float64(sum * math.Float64frombits(uint64(1023-halvings)<<52))
}
