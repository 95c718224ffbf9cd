package stats

import (
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestUnpairedRatesSeldomDifferByLuck(t *testing.T) {
	for _, games := range [][2]int{{2, 2}, {4, 4}, {3, 200}, {100, 100}} {
		for _, rate := range []float64{0.02, 0.5, 0.9} {
			chance := func(wins, n int) float64 { return distuv.Binomial{N: float64(n), P: rate}.Prob(float64(wins)) }
			m, n, alarms := games[0], games[1], 0.0
			for a := range m + 1 {
				for b := range n + 1 {
					interval, p := Unpaired(float64(a)/float64(m), float64(b)/float64(n), Wilson(a, m, 0.95), Wilson(b, n, 0.95))
					if apart := interval[0] > 0 || interval[1] < 0; apart != (p < 0.05) {
						t.Fatalf("%d of %d against %d of %d has the interval %v, but p = %g", a, m, b, n, interval, p)
					} else if apart {
						alarms += chance(a, m) * chance(b, n)
					}
				}
			}
			if alarms > 0.05 || n == 100 && alarms == 0 {
				t.Errorf("%v games at %g differ with a chance of %g", games, rate, alarms)
			}
		}
	}
}
