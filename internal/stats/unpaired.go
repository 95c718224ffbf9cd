package stats

import "math"

// Unpaired compares two win rates by their 95% intervals alone. It adds their
// margins, so it errs towards "no difference" whichever deals the two share.
func Unpaired(a, b float64, ofA, ofB [2]float64) (interval [2]float64, pValue float64) {
	interval = [2]float64{ofA[0] - ofB[1], ofA[1] - ofB[0]}
	difference := a - b
	if difference == 0 {
		return interval, 1
	}
	margin := difference - interval[0]
	if difference < 0 {
		margin = interval[1] - difference
	}
	return interval, math.Erfc(zScore(0.95) * math.Abs(difference/margin) / math.Sqrt2)
}
