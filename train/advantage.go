package train

import (
	"math"
	"slices"
)

// total is the return that the group baseline compares.
func (e *episode) total() float64 { return e.reward + e.consolation }

// estimate sets each decision's advantage and its value's target by
// generalised advantage estimation (Schulman et al., 2016).
func (e *episode) estimate(gamma, lambda float64) {
	next := e.consolation
	if last := len(e.decisions) - 1; e.truncated && last >= 0 {
		// The game was only cut short, so the network says what its last action was worth.
		next = e.decisions[last].actionValue - e.decisions[last].reward
	}
	trace := 0.0
	for i := range slices.Backward(e.decisions) {
		d := &e.decisions[i]
		trace = d.reward + next - d.value + gamma*lambda*trace
		d.advantage, d.target = trace, d.value+trace
		next = gamma * d.value
	}
}

// compare gives a share of each decision's advantage to how much better its
// episode did than the mean of the deal's other replays.
func (g *group) compare(share float64) {
	sum := 0.0
	for i := range g.episodes {
		sum += g.episodes[i].total()
	}
	for _, e := range g.episodes {
		lead := e.total() - (sum-e.total())/float64(len(g.episodes)-1)
		for i := range e.decisions {
			d := &e.decisions[i]
			d.advantage += share * (lead - d.advantage)
		}
	}
}

// allEqual reports whether the replays ended alike, which leaves the group baseline nothing to teach.
func (g *group) allEqual() bool {
	return !slices.ContainsFunc(g.episodes, func(e episode) bool { return math.Abs(e.total()-g.episodes[0].total()) > 1e-9 })
}

// variance is that of some number of the decisions.
func variance(decisions []*decision, number func(*decision) float64) float64 {
	var sum, squares float64
	for _, d := range decisions {
		x := number(d)
		sum, squares = sum+x, squares+x*x
	}
	n := float64(len(decisions))
	return max(0, squares/n-sum*sum/(n*n))
}
