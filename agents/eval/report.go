package eval

import (
	"fmt"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/stats"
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
	// Repeats is how often each deal was played, if more than once. Episodes counts the deals.
	Repeats int     `json:"repeats,omitempty"`
	Agents  []Score `json:"agents"`
	// Pairs compares each agent with each later one.
	Pairs []Pair `json:"pairs,omitempty"`
	// Solver and each agent's Review are there if the deals were solved.
	Solver *Solvability `json:"solver,omitempty"`
	// Agreement has an entry for each agent and each other, if it was asked for.
	Agreement []Agreement `json:"agreement,omitempty"`
}

// Score is one agent's results. A truncated episode counts as a loss. With
// repeats every game counts, and the interval is over the deals.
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
	// WinSquares is, with repeats, the sum over the deals of the wins squared.
	WinSquares int64 `json:"win_squares,omitempty"`
}

func newScore(agent string, solved bool) Score {
	score := Score{Agent: agent, Ends: map[string]int{}}
	if solved {
		score.Review = newReview()
	}
	return score
}

// Pair compares two agents on the same deals.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// OnlyA and OnlyB count the deals that just that agent won. With repeats
	// they add up how many more games of a deal it won.
	OnlyA int `json:"only_a"`
	OnlyB int `json:"only_b"`
	// Difference is A's win rate less B's.
	Difference float64  `json:"difference"`
	CI95       Interval `json:"ci95"`
	// PValue is that of the exact McNemar test, and PHolm the same after
	// Holm's correction for the number of pairs.
	PValue float64 `json:"p_value"`
	PHolm  float64 `json:"p_holm"`
	// LeadSquares is, with repeats, the sum over the deals of the difference in wins squared.
	LeadSquares int64 `json:"lead_squares,omitempty"`
}

func (r *Report) repeats() int { return max(r.Repeats, 1) }

// computeFigures derives every rate, interval and p-value from the counts.
func (r *Report) computeFigures() {
	for i := range r.Agents {
		score := &r.Agents[i]
		score.Episodes = r.Episodes * r.repeats()
		score.Wins, score.Truncated = score.Ends[env.Won.String()], score.Ends[env.Truncated.String()]
		score.WinRate = float64(score.Wins) / float64(max(score.Episodes, 1))
		score.CI95 = stats.WilsonOverDeals(int64(score.Wins), score.WinSquares, r.Episodes, r.repeats())
	}
	pValues := make([]float64, len(r.Pairs))
	for i := range r.Pairs {
		pair := &r.Pairs[i]
		leads := stats.Leads{A: int64(pair.OnlyA), B: int64(pair.OnlyB), Squares: pair.LeadSquares, Deals: r.Episodes, Repeats: r.repeats()}
		if r.repeats() == 1 {
			leads.Squares = leads.A + leads.B
		}
		pair.Difference, pair.CI95, pair.PValue = leads.Difference(), leads.Interval(), leads.PValue()
		pValues[i] = pair.PValue
	}
	for i, corrected := range stats.Holm(pValues) {
		r.Pairs[i].PHolm = corrected
	}
	r.computeReviews()
}

// identity is what the evaluation is of, as far as a report tells.
func (r *Report) identity() identity.Identity {
	var budget int64
	if r.Solver != nil {
		budget = r.Solver.MaxStates
	}
	id := identity.Identity{
		Game: r.Game, Deals: identity.Deals{Split: r.Split, Start: r.Start, Count: r.Episodes}, Seed: r.Seed,
		Settings: settingsOf(r.Repeats, budget, len(r.Agreement) > 0),
	}
	for _, score := range r.Agents {
		id.Agents = append(id.Agents, identity.Agent{Name: score.Agent})
	}
	return id
}

func settingsOf(repeats int, solveStates int64, agreement bool) map[string]string {
	return map[string]string{"`repeats`": fmt.Sprint(max(repeats, 1)), "`solve` with a budget of": fmt.Sprint(solveStates), "`agreement`": fmt.Sprint(agreement)}
}
