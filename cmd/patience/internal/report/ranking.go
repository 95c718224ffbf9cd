package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
)

// maxShownPairs keeps a large sweep's table to the pairs of its best entries.
const maxShownPairs = 45

// ranking orders agents, or settings, by their results on one split or list.
type ranking struct {
	Noun    string
	Measure measure
	Entries []*entry
	// Pairs compares each entry with each later one.
	Pairs []*pair
	// Unfinished has a sentence on each run that was judged before its end.
	Unfinished []string
}

type entry struct {
	*player
	eval.Figures
	starts env.Starts
}

type pair struct {
	eval.SharedPair
	A, B    *entry
	Measure measure
	// Clear says that the difference is more than luck.
	Clear bool
}

func (s *section) rankAgents() {
	all := slices.Concat(s.outcomes, s.pairRuns())
	for _, ranked := range s.pairing.Rankings() {
		r := &ranking{Noun: "agent", Measure: measureOf(ranked.ByCards)}
		for _, c := range ranked.Agents {
			o := all[slices.IndexFunc(all, func(o *outcome) bool { return o.from.dir == c.Evaluations[0] && o.Score.Agent == c.Label })]
			r.Entries = append(r.Entries, &entry{o.player, c.Figures, c.Starts})
			if i := slices.IndexFunc(s.Runs, func(r *run) bool { return r.Player == o.player }); i >= 0 {
				r.Unfinished = append(r.Unfinished, unfinished(s.Runs[i])...)
			}
		}
		for _, v := range ranked.Pairs {
			r.Pairs = append(r.Pairs, &pair{v, r.Entries[v.AgentA], r.Entries[v.AgentB], r.Measure, v.PHolm < 0.05})
		}
		s.Rankings = append(s.Rankings, r)
	}
}

// IsWon reports whether A is clearly the better. On the deals that the two share, B may be.
func (p *pair) IsWon() bool { return p.Clear && p.Difference > 0 }

// Shared counts the starts on which the two were compared.
func (p *pair) Shared() string {
	if p.A.starts.List.Kind == env.ListOfPositions {
		return match.Count(p.Episodes, "position")
	}
	return match.Count(p.Episodes, "deal")
}

// IsTested is false for settings, which are compared by their interval alone.
func (p *pair) IsTested() bool { return p.A.Episodes+p.B.Episodes > 0 }

// HasInterval is false for settings with too few seeds.
func (p *pair) HasInterval() bool { return p.CI95 != eval.Interval{} }

// Unbeaten returns the first entry's pairs in which it is not clearly the better.
func (r *ranking) Unbeaten() []*pair {
	return slices.DeleteFunc(slices.Clone(r.Pairs[:len(r.Entries)-1]), (*pair).IsWon)
}

func nounOf(starts env.Starts, count int) string { return label(starts.Noun(count)) }

// also words the figures that a chart does not go by.
func (e *entry) also(m measure) string {
	switch {
	case m.ByCards && e.Dollars != nil:
		return tables.Dollars(*e.Dollars) + ", wins " + percent(e.WinRate)
	case m.ByCards:
		return "wins " + percent(e.WinRate)
	case e.MeanCards > 0:
		return tables.Cards(e.MeanCards) + " cards"
	}
	return ""
}

// Deals says what the entry played.
func (e *entry) Deals() string {
	deals := e.starts.Episodes
	text := grouped(deals) + " " + nounOf(e.starts, deals)
	if e.starts.Start > 0 {
		text += fmt.Sprintf(" from number %d", e.starts.Start)
	}
	if e.Episodes > deals {
		text += ", in " + match.Count(e.Episodes, "game")
	}
	return text
}

func (r *ranking) deals() string {
	first := r.Entries[0]
	if slices.ContainsFunc(r.Entries, func(e *entry) bool {
		return e.starts.Start != first.starts.Start || e.starts.Episodes != first.starts.Episodes || e.Episodes != first.Episodes
	}) {
		return nounOf(first.starts, 2) + ", not the same ones for all"
	}
	return first.Deals()
}

// Chart has a bar for each entry.
func (r *ranking) Chart() *chart {
	c := newChart(nil, "", "rank", r.Noun, "digest", "deals", "win_rate", "low", "high", "mean_cards", "cards_low", "cards_high")
	c.Title, c.Note, c.Measure = r.Measure.title+" on "+r.deals(), "A whisker is the 95% interval.", r.Measure
	for i, e := range r.Entries {
		name := fmt.Sprintf("%d.\u00a0%s", i+1, e.Name)
		if slices.ContainsFunc(r.Pairs, func(p *pair) bool { return p.B == e && p.A == r.Entries[i-1] && !p.IsWon() }) {
			name, c.Note = name+"\u00a0≈", "A whisker is the 95% interval, and ≈ marks one that is not clearly behind the one above it."
		}
		b := bar{Name: name, Colour: e.Colour, Also: e.also(r.Measure)}
		b.Value, b.CI95 = e.Measure(r.Measure.ByCards)
		c.add(b, i+1, e.Name, label(e.Digest), e.starts.Episodes, e.WinRate, bound(e.CI95, 0), bound(e.CI95, 1), e.MeanCards, bound(e.CardsCI95, 0), bound(e.CardsCI95, 1))
	}
	shareAxis(c)
	return c
}

// Differences has the first pairs, on an axis with zero in its middle.
func (r *ranking) Differences() panel {
	c := newChart(nil, "", "a", "b", "difference", "low", "high", "clear", "shared_deals", "p_value", "p_holm", "only_a", "only_b")
	c.Pairs = r.Pairs[:min(len(r.Pairs), maxShownPairs)]
	c.Title, c.About, c.Noun = "Differences in "+strings.ToLower(r.Measure.title)+" on "+r.deals(), someOf(len(c.Pairs), len(r.Pairs), "pair"), r.Noun
	reach := 0.01
	for _, p := range c.Pairs {
		row := []any{p.A.Name, p.B.Name, p.Difference, bound(p.CI95, 0), bound(p.CI95, 1), p.Clear, p.Episodes, p.PValue, p.PHolm, p.OnlyA, p.OnlyB}
		if r.Noun == "setting" {
			clear(row[7:]) // they are compared by the interval alone
		} else if p.Episodes == 0 {
			clear(row[9:])
		}
		c.Data = append(c.Data, row)
		reach = max(reach, math.Abs(p.Difference), -p.CI95[0], p.CI95[1])
	}
	c.X = axis{low: -1.05 * reach, high: 1.05 * reach}
	about := "A dot is A's win rate less B's, in points"
	if r.Measure.ByCards {
		about = "A dot is A's mean score less B's, in cards"
	}
	about += " from the upright, and its line the 95% interval. Both are grey unless the difference is clear: "
	if r.Noun == "setting" {
		return panel{"Settings compared", about + "the interval, which allows for the luck of seeds and of deals, leaves out 0. Each run counts by its last validation.", []*chart{c}}
	}
	return panel{"Agents compared", about + "p, the chance of so large a one between equal agents, is under 0.05 after Holm's correction for the number of pairs. " +
		"Agents are compared game by game on the deals that they share, and if they share none, more cautiously, by their two intervals.", []*chart{c}}
}

// bound returns an end of an interval, or nil if there is none.
func bound(interval eval.Interval, end int) any {
	if interval == (eval.Interval{}) {
		return nil
	}
	return interval[end]
}
