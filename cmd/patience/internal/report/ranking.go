package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/internal/stats"
)

// maxShownPairs keeps a large sweep's table to the pairs of its best entries.
const maxShownPairs = 45

// ranking orders agents, or settings, by their win rates on deals of one split or list.
type ranking struct {
	Noun    string
	Entries []*outcome
	// Pairs compares each entry with each later one.
	Pairs []*pair
}

type pair struct {
	eval.Pair
	A, B *outcome
	// Clear says that the difference is more than luck.
	Clear bool
	// Shared counts the deals on which the two were compared game by game, if any.
	Shared int
}

// rankAgents goes by each agent's largest evaluation, or else by its largest dataset.
func (s *section) rankAgents(ctx context.Context) error {
	all := slices.Concat(s.outcomes, s.lastValidations())
	slices.SortStableFunc(all, func(a, b *outcome) int {
		return cmp.Or(slices.Index(kinds, a.from.kind)-slices.Index(kinds, b.from.kind), b.Deals.count-a.Deals.count)
	})
	for _, o := range all {
		i := slices.IndexFunc(s.Rankings, func(r *ranking) bool { return r.Entries[0].Deals.origin == o.Deals.origin })
		if i < 0 {
			s.Rankings = append(s.Rankings, &ranking{Noun: "agent", Entries: []*outcome{o}})
		} else if r := s.Rankings[i]; !slices.ContainsFunc(r.Entries, func(other *outcome) bool { return other.player == o.player }) {
			r.Entries = append(r.Entries, o)
		}
	}
	// An agent that is alone on its deals is an answer only where there is no other.
	if len(s.Rankings) > 1 {
		s.Rankings = append(s.Rankings[:1], slices.DeleteFunc(s.Rankings[1:], func(r *ranking) bool { return len(r.Entries) == 1 })...)
	}
	for _, r := range s.Rankings {
		paired, err := s.pairEvaluations(ctx, r.Entries[0].Deals.origin)
		if err != nil {
			return err
		}
		r.compare(paired)
	}
	return nil
}

// pairEvaluations compares the agents that share some deals of that origin, game by game.
func (s *section) pairEvaluations(ctx context.Context, origin string) (pairs, error) {
	paired, inFolder := pairs{}, map[string]*evaluation{}
	var dirs []string
	for _, e := range s.evaluations {
		if e.deals.origin == origin {
			dirs, inFolder[e.dir] = append(dirs, e.dir), e
			for _, p := range e.Pairs {
				paired.add(e.of(p.A).player, e.of(p.B).player, p, e.Episodes)
			}
		}
	}
	if len(dirs) < 2 {
		return paired, nil
	}
	across, err := eval.PairSaved(ctx, dirs)
	if err != nil {
		return nil, err
	}
	playerOf := func(c eval.Contender) *player { return inFolder[c.Evaluations[0]].of(c.Label).player }
	for _, p := range across.Pairs {
		paired.add(playerOf(across.Agents[p.AgentA]), playerOf(across.Agents[p.AgentB]), p.Pair, p.Episodes)
	}
	return paired, nil
}

// pairs keeps, for two players in either order, the comparison that has the most deals.
type pairs map[[2]*player]pair

func (all pairs) add(a, b *player, p eval.Pair, shared int) {
	if shared > all[[2]*player{a, b}].Shared {
		all[[2]*player{a, b}] = pair{Pair: p, Shared: shared}
		p.OnlyA, p.OnlyB, p.Difference, p.CI95 = p.OnlyB, p.OnlyA, -p.Difference, eval.Interval{-p.CI95[1], -p.CI95[0]}
		all[[2]*player{b, a}] = pair{Pair: p, Shared: shared}
	}
}

// compare sorts the agents, tests every pair, and corrects for their number.
func (r *ranking) compare(paired pairs) {
	slices.SortStableFunc(r.Entries, func(a, b *outcome) int { return cmp.Compare(b.WinRate, a.WinRate) })
	var pValues []float64
	for i, a := range r.Entries {
		for _, b := range r.Entries[i+1:] {
			p := paired[[2]*player{a.player, b.player}]
			if p.A, p.B = a, b; p.Shared == 0 {
				p.Difference = a.WinRate - b.WinRate
				p.CI95, p.PValue = stats.Unpaired(a.WinRate, b.WinRate, a.CI95, b.CI95)
			}
			r.Pairs, pValues = append(r.Pairs, &p), append(pValues, p.PValue)
		}
	}
	for i, corrected := range stats.Holm(pValues) {
		r.Pairs[i].PHolm, r.Pairs[i].Clear = corrected, corrected < 0.05
	}
}

// IsWon reports whether A is clearly the better. On the deals that the two share, B may be.
func (p *pair) IsWon() bool { return p.Clear && p.Difference > 0 }

// HasInterval is false for settings with too few seeds.
func (p *pair) HasInterval() bool { return p.CI95 != eval.Interval{} }

// Unbeaten returns the first entry's pairs in which it is not clearly the better.
func (r *ranking) Unbeaten() []*pair {
	return slices.DeleteFunc(slices.Clone(r.Pairs[:len(r.Entries)-1]), (*pair).IsWon)
}

func (r *ranking) deals() string {
	first := r.Entries[0].Deals
	if slices.ContainsFunc(r.Entries, func(e *outcome) bool { return e.Deals != first }) {
		return first.noun() + "s, not the same ones for all"
	}
	return first.String()
}

// Chart has a bar for each entry.
func (r *ranking) Chart() *chart {
	c := newChart(nil, "", "rank", r.Noun, "digest", "deals", "win_rate", "low", "high")
	c.Title, c.Note = "Win rate on "+r.deals(), "A whisker is the 95% interval."
	for i, e := range r.Entries {
		name := fmt.Sprintf("%d.\u00a0%s", i+1, e.Name)
		if slices.ContainsFunc(r.Pairs, func(p *pair) bool { return p.B == e && p.A == r.Entries[i-1] && !p.IsWon() }) {
			name, c.Note = name+"\u00a0≈", "A whisker is the 95% interval, and ≈ marks one that is not clearly behind the one above it."
		}
		c.add(bar{Name: name, Colour: e.Colour, Value: e.WinRate, CI95: e.CI95},
			i+1, e.Name, label(e.Digest), e.Deals.count, e.WinRate, bound(e.CI95, 0), bound(e.CI95, 1))
	}
	shareAxis(c)
	return c
}

// Differences has the first pairs, on an axis with zero in its middle.
func (r *ranking) Differences() panel {
	c := newChart(nil, "", "a", "b", "difference", "low", "high", "clear", "shared_deals", "p_value", "p_holm", "only_a", "only_b")
	c.Pairs = r.Pairs[:min(len(r.Pairs), maxShownPairs)]
	c.Title, c.About, c.Noun = "Differences in win rate on "+r.deals(), someOf(len(c.Pairs), len(r.Pairs), "pair"), r.Noun
	reach := 0.01
	for _, p := range c.Pairs {
		row := []any{p.A.Name, p.B.Name, p.Difference, bound(p.CI95, 0), bound(p.CI95, 1), p.Clear, p.Shared, p.PValue, p.PHolm, p.OnlyA, p.OnlyB}
		if r.Noun == "setting" {
			clear(row[7:]) // they are compared by the interval alone
		} else if p.Shared == 0 {
			clear(row[9:])
		}
		c.Data = append(c.Data, row)
		reach = max(reach, math.Abs(p.Difference), -p.CI95[0], p.CI95[1])
	}
	c.X = axis{low: -1.05 * reach, high: 1.05 * reach}
	about := "A dot is A's win rate less B's, in points from the upright, and its line the 95% interval. Both are grey unless the difference is clear: "
	if r.Noun == "setting" {
		return panel{"Settings compared", about + "the interval, which allows for the luck of seeds and of deals, leaves out 0. Each run counts by its last validation.", []*chart{c}}
	}
	return panel{"Agents compared", about + "p, the chance of so large a one between equal agents, is under 0.05 after Holm's correction for the number of pairs. " +
		"Evaluations are compared game by game on the deals that they share, and anything else, more cautiously, by the two intervals.", []*chart{c}}
}

// bound returns an end of an interval, or nil if there is none.
func bound(interval eval.Interval, end int) any {
	if interval == (eval.Interval{}) {
		return nil
	}
	return interval[end]
}
