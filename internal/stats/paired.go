package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Paired sums up two agents' games on the same deals, deal by deal. An agent's
// lead on a deal is how many more of its games it won than the other agent.
type Paired struct {
	a, b               leads
	games, gameSquares float64
	// leadsTimesGames counts B's leads as negative.
	leadsTimesGames float64
	// mostGames is the largest lead that a deal could have given.
	mostGames float64
}

// leads adds up one agent's leads, and their squares.
type leads struct{ sum, squares float64 }

func (l leads) plus(lead float64) leads { return leads{l.sum + lead, l.squares + lead*lead} }

// Add counts one more deal, of which each agent played that many games.
func (p *Paired) Add(winsA, winsB, games int) {
	lead, g := float64(winsA-winsB), float64(games)
	p.a, p.b = p.a.plus(max(lead, 0)), p.b.plus(max(-lead, 0))
	p.games += g
	p.gameSquares += g * g
	p.leadsTimesGames += lead * g
	p.mostGames = max(p.mostGames, g)
}

// PairedFromCounts sums up so many deals of one game each, by how many each agent alone won.
func PairedFromCounts(onlyA, onlyB, deals int) Paired {
	a, b, n := float64(onlyA), float64(onlyB), float64(deals)
	return Paired{a: leads{a, a}, b: leads{b, b}, games: n, gameSquares: n, leadsTimesGames: a - b, mostGames: min(n, 1)}
}

// Leads returns each agent's total lead: with one game a deal, the deals that it alone won.
func (p Paired) Leads() (a, b int) { return int(p.a.sum), int(p.b.sum) }

// Difference returns A's win rate less B's.
func (p Paired) Difference() float64 { return (p.a.sum - p.b.sum) / max(p.games, 1) }

// Interval returns the 95% interval of Bonett and Price (2012) for Difference:
// Wald's, with one more deal that each agent alone wins, which keeps it honest
// when few deals differ.
func (p Paired) Interval() [2]float64 {
	most := max(p.mostGames, 1)
	a, b := p.a.plus(most), p.b.plus(most)
	games, gameSquares := p.games+2*most, p.gameSquares+2*most*most
	centre := (a.sum - b.sum) / games
	deviations := a.squares + b.squares - 2*centre*p.leadsTimesGames + centre*centre*gameSquares
	margin := zScore(0.95) * math.Sqrt(deviations) / games
	return [2]float64{min(max(centre-margin, -1), p.Difference()), max(min(centre+margin, 1), p.Difference())}
}

// PValue tests whether the win rates differ. With one game a deal it is the exact
// two-sided McNemar test.
//
// Each total lead has a gamma distribution of its mean and variance, and the
// smaller gets one more deal's largest lead (Fay and Feuer, 1997). The p-value
// is twice the chance that it is then the greater (Fay, Proschan and Brittain,
// 2015). That holds too where one agent leads rarely but by much.
func (p Paired) PValue() float64 {
	ahead, behind := p.a, p.b
	if ahead.sum < behind.sum {
		ahead, behind = behind, ahead
	}
	if ahead.sum == behind.sum {
		return 1
	}
	behind = behind.plus(p.mostGames)
	aheadScale, behindScale := ahead.squares/ahead.sum, behind.squares/behind.sum
	overtakes := mathext.RegIncBeta(ahead.sum/aheadScale, behind.sum/behindScale, behindScale/(aheadScale+behindScale))
	return min(1, 2*overtakes)
}
