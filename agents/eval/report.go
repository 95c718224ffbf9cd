package eval

import (
	"cmp"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Report holds the figures of one evaluation. It has no timings, so the same
// call always gives the same report.
type Report struct {
	// Game is the game's id, and Name its short form.
	Game string `json:"game"`
	Name string `json:"name"`
	// Split is empty for deals from a list.
	Split    env.Split `json:"split"`
	Start    int64     `json:"start"`
	Episodes int       `json:"episodes"`
	Seed     uint64    `json:"seed"`
	Agents   []Score   `json:"agents"`
	// Pairs compares each agent with each later one.
	Pairs []Pair `json:"pairs,omitempty"`
	// Solver and each agent's Review are there if the deals were solved.
	Solver *Solvability `json:"solver,omitempty"`
}

// Score is one agent's results. A truncated episode counts as a loss.
type Score struct {
	Agent     string   `json:"agent"`
	Episodes  int      `json:"episodes"`
	Wins      int      `json:"wins"`
	WinRate   float64  `json:"win_rate"`
	CI95      Interval `json:"ci95"`
	Truncated int      `json:"truncated"`
	// Steps and CardsPlaced are totals over the episodes.
	Steps       int64 `json:"steps"`
	CardsPlaced int64 `json:"cards_placed"`
	// Ends counts the episodes by their end_reason.
	Ends   map[string]int `json:"ends"`
	Review *Review        `json:"review,omitempty"`
}

// Pair compares two agents on the same deals.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// OnlyA and OnlyB count the deals that just that agent won.
	OnlyA int `json:"only_a"`
	OnlyB int `json:"only_b"`
	// Difference is A's win rate less B's.
	Difference float64  `json:"difference"`
	CI95       Interval `json:"ci95"`
	// PValue is that of the exact McNemar test, and PHolm the same after
	// Holm's correction for the number of pairs.
	PValue float64 `json:"p_value"`
	PHolm  float64 `json:"p_holm"`
}

// computeFigures derives every rate, interval and p-value from the counts.
func (r *Report) computeFigures() {
	games := float64(max(r.Episodes, 1))
	for i := range r.Agents {
		score := &r.Agents[i]
		score.Episodes, score.Wins, score.Truncated = r.Episodes, score.Ends[env.Won.String()], score.Ends[env.Truncated.String()]
		score.WinRate, score.CI95 = float64(score.Wins)/games, Wilson(score.Wins, r.Episodes, 0.95)
	}
	for i := range r.Pairs {
		pair := &r.Pairs[i]
		pair.Difference = float64(pair.OnlyA-pair.OnlyB) / games
		pair.CI95, pair.PValue = pairedInterval(pair.OnlyA, pair.OnlyB, r.Episodes), mcNemar(pair.OnlyA, pair.OnlyB)
	}
	correctByHolm(r.Pairs)
	r.computeReviews()
}

// Merge joins the reports of consecutive shards, given in any order, into the
// report of one evaluation of all their deals.
func Merge(shards []*Report) (*Report, error) {
	if len(shards) == 0 {
		return nil, usage.Errorf("there is no evaluation to merge")
	}
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *Report) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Episodes, b.Episodes))
	})
	first := shards[0]
	whole := &Report{Game: first.Game, Name: first.Name, Split: first.Split, Start: first.Start, Seed: first.Seed}
	for _, score := range first.Agents {
		whole.Agents = append(whole.Agents, Score{Agent: score.Agent, Ends: map[string]int{}})
	}
	for _, pair := range first.Pairs {
		whole.Pairs = append(whole.Pairs, Pair{A: pair.A, B: pair.B})
	}
	for _, shard := range shards {
		if err := whole.add(shard); err != nil {
			return nil, err
		}
	}
	whole.computeFigures()
	return whole, nil
}

func (r *Report) add(shard *Report) error {
	sameAgents := slices.EqualFunc(r.Agents, shard.Agents, func(a, b Score) bool { return a.Agent == b.Agent })
	if shard.Game != r.Game || shard.Split != r.Split || shard.Seed != r.Seed || !sameAgents || len(shard.Pairs) != len(r.Pairs) {
		return usage.Errorf("the shard from deal %d has another game, split, seed or agents; merge shards of one evaluation", shard.Start)
	}
	if next := r.Start + int64(r.Episodes); shard.Start != next {
		return usage.Errorf("a shard begins at deal %d, want %d: one is missing or doubled", shard.Start, next)
	}
	if !r.addReviews(shard) {
		return usage.Errorf("the shard from deal %d was not solved as the others were; merge shards of one evaluation", shard.Start)
	}
	r.Episodes += shard.Episodes
	for i, score := range shard.Agents {
		r.Agents[i].Steps += score.Steps
		r.Agents[i].CardsPlaced += score.CardsPlaced
		for reason, count := range score.Ends {
			r.Agents[i].Ends[reason] += count
		}
	}
	for i, pair := range shard.Pairs {
		r.Pairs[i].OnlyA += pair.OnlyA
		r.Pairs[i].OnlyB += pair.OnlyB
	}
	return nil
}
