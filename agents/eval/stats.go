package eval

import (
	"cmp"
	"math"
	"slices"
)

// Interval is a low and a high bound.
type Interval [2]float64

// zScore returns the half-width, in standard deviations, of a central interval.
func zScore(confidence float64) float64 { return math.Sqrt2 * math.Erfinv(confidence) }

// Wilson returns the Wilson score interval of wins in n games, at a
// confidence such as 0.95.
func Wilson(wins, n int, confidence float64) Interval {
	if n == 0 {
		return Interval{0, 1}
	}
	z, games := zScore(confidence), float64(n)
	rate := float64(wins) / games
	centre := (rate + z*z/(2*games)) / (1 + z*z/games)
	margin := z * math.Sqrt(rate*(1-rate)/games+z*z/(4*games*games)) / (1 + z*z/games)
	// Rounding must not leave a rate of 0 or 1 outside its own interval.
	return Interval{min(max(centre-margin, 0), rate), max(min(centre+margin, 1), rate)}
}

// pairedInterval returns the 95% interval of Bonett and Price (2012) for a
// difference of paired rates: Wald's, with one more deal in each discordant
// cell, which keeps it honest when few deals differ.
func pairedInterval(onlyA, onlyB, n int) Interval {
	games := float64(n + 2)
	a, b := float64(onlyA+1)/games, float64(onlyB+1)/games
	margin := zScore(0.95) * math.Sqrt((a+b-(a-b)*(a-b))/games)
	difference := float64(onlyA-onlyB) / float64(max(n, 1))
	return Interval{min(max(a-b-margin, -1), difference), max(min(a-b+margin, 1), difference)}
}

// mcNemar returns the exact two-sided p-value: the chance of so uneven a split
// of the discordant deals, were each a fair coin.
func mcNemar(onlyA, onlyB int) float64 {
	n, fewer := float64(onlyA+onlyB), min(onlyA, onlyB)
	logFactorial := func(k float64) float64 {
		value, _ := math.Lgamma(k + 1)
		return value
	}
	term := math.Exp(logFactorial(n) - logFactorial(float64(fewer)) - logFactorial(n-float64(fewer)) - n*math.Ln2)
	tail := 0.0
	for k := float64(fewer); k >= 0 && term > tail*1e-17; k-- {
		tail += term
		term *= k / (n - k + 1)
	}
	return min(1, 2*tail)
}

// correctByHolm sets each pair's PHolm from all the pairs' p-values.
func correctByHolm(pairs []Pair) {
	order := make([]*Pair, len(pairs))
	for i := range pairs {
		order[i] = &pairs[i]
	}
	slices.SortFunc(order, func(a, b *Pair) int { return cmp.Compare(a.PValue, b.PValue) })
	corrected := 0.0
	for rank, pair := range order {
		corrected = max(corrected, min(1, float64(len(pairs)-rank)*pair.PValue))
		pair.PHolm = corrected
	}
}
