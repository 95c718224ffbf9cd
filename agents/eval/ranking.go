package eval

import (
	"cmp"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/internal/stats"
)

// Ranking orders the agents that played one split or list, best first. It compares each with each later
// one by the surest test that their results allow: by their two intervals, if they share no deal.
type Ranking struct {
	// ByCards says that it goes by the score, as it does where that is the reward. Each pair's Test is then of that.
	ByCards bool
	Agents  []*Contender
	Pairs   []SharedPair
}

// Rankings has one for each split or list. An agent whose results differ, as with two seeds, counts by the largest.
func (p *Pairing) Rankings() (rankings []Ranking) {
	for _, c := range p.Agents {
		p.SetFigures(c)
		i := slices.IndexFunc(rankings, func(r Ranking) bool { return r.Agents[0].Starts.Origin() == c.Starts.Origin() })
		if i < 0 {
			rankings = append(rankings, Ranking{Agents: []*Contender{c}})
			continue
		}
		r := &rankings[i]
		if same := slices.IndexFunc(r.Agents, func(other *Contender) bool { return agents.AreOne(c.agent(), other.agent()) }); same < 0 {
			r.Agents = append(r.Agents, c)
		} else if c.Starts.Episodes > r.Agents[same].Starts.Episodes {
			r.Agents[same] = c
		}
	}
	for i := range rankings {
		p.rank(&rankings[i])
	}
	return rankings
}

func (p *Pairing) rank(r *Ranking) {
	r.ByCards = p.Scale.Cards && !slices.ContainsFunc(r.Agents, func(c *Contender) bool { return !c.HasScore() })
	slices.SortStableFunc(r.Agents, func(a, b *Contender) int {
		ofA, _ := a.Measure(r.ByCards)
		ofB, _ := b.Measure(r.ByCards)
		return cmp.Compare(ofB, ofA)
	})
	r.Pairs = p.compare(r.Agents)
	for i, pair := range r.Pairs {
		r.Pairs[i].improve(r.Agents[pair.AgentA], r.Agents[pair.AgentB], r.ByCards)
	}
	correct(r.Pairs)
}

// improve takes what the evaluations that hold both agents say, where that is more than their games do.
func (p *SharedPair) improve(a, b *Contender, byCards bool) {
	var luckFree LuckFree
	var deals int
	var end int64
	for _, own := range a.parts {
		i := slices.IndexFunc(b.parts, func(other part) bool { return other.report != nil && other.report == own.report })
		if i < 0 {
			continue
		}
		pair, free := own.report.between(own.agent, b.parts[i].agent)
		if p.Episodes == 0 {
			p.Pair, p.Episodes = pair, own.Count
		}
		if free != nil && free.OfCards == byCards && own.Start >= end {
			luckFree.add(*free)
			deals, end = deals+own.Count, own.End()
		}
	}
	p.Test = p.Measure(byCards)
	luckFree.setFigures(deals)
	if deals == p.Episodes && luckFree.PValue != nil {
		p.Test, p.WithoutLuck = Test{Difference: luckFree.Difference, CI95: luckFree.CI95, PValue: *luckFree.PValue}, true
	}
	if p.Episodes == 0 {
		ofA, intervalA := a.Measure(byCards)
		ofB, intervalB := b.Measure(byCards)
		p.Difference = ofA - ofB
		p.CI95, p.PValue = stats.Unpaired(ofA, ofB, intervalA, intervalB)
	}
}

// between returns how the a-th agent compares with the b-th, and the same without luck, if that was asked for.
func (r *Report) between(a, b int) (pair Pair, luckFree *LuckFree) {
	first, second := min(a, b), max(a, b)
	place := first*len(r.Agents) - first*(first+1)/2 + second - first - 1
	pair = r.Pairs[place]
	if len(r.WithoutLuck) > 0 {
		luckFree = new(r.WithoutLuck[place])
	}
	if a > b {
		pair.OnlyA, pair.OnlyB, pair.Difference, pair.CI95 = pair.OnlyB, pair.OnlyA, -pair.Difference, Interval{-pair.CI95[1], -pair.CI95[0]}
		pair.CardsDifference, pair.CardsCI95 = -pair.CardsDifference, Interval{-pair.CardsCI95[1], -pair.CardsCI95[0]}
		if luckFree != nil {
			luckFree.Sum = -luckFree.Sum
		}
	}
	return pair, luckFree
}
