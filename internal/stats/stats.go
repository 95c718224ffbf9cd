// Package stats holds the intervals and tests behind every published figure.
// Start at [Wilson]. A function named ...OverDeals allows for games that are
// repeats of one deal, and so are not independent.
package stats

import (
	"cmp"
	"math"
	"slices"
)

// zScore returns the half-width, in standard deviations, of a central interval.
func zScore(confidence float64) float64 { return math.Sqrt2 * math.Erfinv(confidence) }

// Wilson returns the Wilson score interval of wins in n games, at a confidence such as 0.95.
func Wilson(wins, n int, confidence float64) [2]float64 {
	if n == 0 {
		return [2]float64{0, 1}
	}
	return WilsonOfRate(float64(wins)/float64(n), float64(n), confidence)
}

// WilsonOfRate is Wilson for a number of games that need not be whole.
func WilsonOfRate(rate, games, confidence float64) [2]float64 {
	z := zScore(confidence)
	centre := (rate + z*z/(2*games)) / (1 + z*z/games)
	margin := z * math.Sqrt(rate*(1-rate)/games+z*z/(4*games*games)) / (1 + z*z/games)
	// Rounding must not leave a rate of 0 or 1 outside its own interval.
	return [2]float64{min(max(centre-margin, 0), rate), max(min(centre+margin, 1), rate)}
}

// WilsonOverDeals returns the 95% interval of a win rate, where each deal was
// played repeats times and squares is the sum of each deal's wins squared. It is
// Wilson's for as many independent games as would give the same variance (Kish,
// 1965): from one a deal, for an agent that never varies, up to all of them.
func WilsonOverDeals(wins, squares int64, deals, repeats int) [2]float64 {
	if repeats == 1 || deals == 0 {
		return Wilson(int(wins), deals, 0.95)
	}
	n, r := float64(deals), float64(repeats)
	rate, games := float64(wins)/(n*r), n
	// One more deal, with the largest variance that there can be, keeps a few even ones from claiming too much.
	most := rate * (1 - rate)
	if variance := (float64(squares)/(r*r) - n*rate*rate + most) / (n + 1); variance > 0 && squares != wins*int64(repeats) {
		games = n * min(max(most/variance, 1), r)
	}
	return WilsonOfRate(rate, games, 0.95)
}

// Leads sums up two agents' games on the same deals.
type Leads struct {
	// A and B add up, over the deals, how many more games that agent won than the other.
	A, B int64
	// Squares adds up the squares of those leads.
	Squares        int64
	Deals, Repeats int
}

// Difference returns A's win rate less B's.
func (l Leads) Difference() float64 { return float64(l.A-l.B) / float64(max(l.Deals*l.Repeats, 1)) }

// Interval returns the 95% interval of Bonett and Price (2012) for Difference:
// Wald's, with one more deal that each agent leads, which keeps it honest when
// few deals differ.
func (l Leads) Interval() [2]float64 {
	deals, r, unit := float64(l.Deals+2), float64(l.Repeats), l.unit()
	a, b := (float64(l.A)+unit)/r/deals, (float64(l.B)+unit)/r/deals
	margin := zScore(0.95) * math.Sqrt(((a+b)*(unit/r)-(a-b)*(a-b))/deals)
	return [2]float64{min(max(a-b-margin, -1), l.Difference()), max(min(a-b+margin, 1), l.Difference())}
}

// unit is the size of equal leads that would have the same sum and sum of squares.
func (l Leads) unit() float64 {
	if l.A+l.B == 0 {
		return float64(l.Repeats)
	}
	return float64(l.Squares) / float64(l.A+l.B)
}

// PValue is that of the exact McNemar test, which with repeats counts leads in units.
func (l Leads) PValue() float64 {
	return mcNemar(int(math.Round(float64(l.A)/l.unit())), int(math.Round(float64(l.B)/l.unit())))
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
