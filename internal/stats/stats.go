// Package stats holds the intervals and tests behind every published figure.
// Start at [Wilson]. [Rate] and [Paired] allow for games that are repeats
// of one deal, and so are not independent.
package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// zScore returns the half-width, in standard deviations, of a central interval.
func zScore(confidence float64) float64 { return math.Sqrt2 * math.Erfinv(confidence) }

// Wilson returns the Wilson score interval of wins in n games, at a confidence such as 0.95.
func Wilson(wins, n int, confidence float64) [2]float64 {
	return WilsonOfRate(float64(wins)/float64(n), float64(n), confidence)
}

// WilsonOfRate is Wilson for a number of games that need not be whole.
func WilsonOfRate(rate, games, confidence float64) [2]float64 {
	if !(games > 0) {
		return [2]float64{0, 1}
	}
	z := zScore(confidence)
	centre := (rate + z*z/(2*games)) / (1 + z*z/games)
	margin := z * math.Sqrt(rate*(1-rate)/games+z*z/(4*games*games)) / (1 + z*z/games)
	// Rounding must not leave a rate of 0 or 1 outside its own interval.
	return [2]float64{min(max(centre-margin, 0), rate), max(min(centre+margin, 1), rate)}
}

// StudentMean returns the mean of n numbers, given their sum and that of their squares,
// with its 95% interval and the two-sided p-value of a mean of 0, both by Student's t.
func StudentMean(sum, squares float64, n int) (mean float64, interval [2]float64, pValue float64) {
	t := distuv.StudentsT{Sigma: 1, Nu: float64(max(n-1, 1))}
	mean, pValue = sum/float64(max(n, 1)), 1
	standardError := math.Sqrt(max(squares-mean*sum, 0) / t.Nu / float64(max(n, 1)))
	if standardError > 0 {
		pValue = 2 * t.Survival(math.Abs(mean)/standardError)
	}
	margin := t.Quantile(0.975) * standardError
	return mean, [2]float64{mean - margin, mean + margin}, pValue
}

// Holm returns p-values after Holm's correction for their number.
func Holm(pValues []float64) []float64 {
	order := make([]int, len(pValues))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(pValues[a], pValues[b]) })
	corrected, highest := make([]float64, len(pValues)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(pValues)-rank)*pValues[i]))
		corrected[i] = highest
	}
	return corrected
}
