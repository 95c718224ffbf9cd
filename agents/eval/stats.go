package eval

import "github.com/patience-rl/patience/internal/stats"

// Interval is a low and a high bound.
type Interval [2]float64

// Wilson returns the Wilson score interval of wins in n games, at a
// confidence such as 0.95.
func Wilson(wins, n int, confidence float64) Interval { return stats.Wilson(wins, n, confidence) }
