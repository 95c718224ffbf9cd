package eval

import (
	"cmp"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/stats"
)

// Interval is a low and a high bound.
type Interval [2]float64

// Wilson returns the Wilson score interval of wins in n games, at a confidence such as 0.95.
func Wilson(wins, n int, confidence float64) Interval { return stats.Wilson(wins, n, confidence) }

// Report holds the figures of one evaluation. It has no timings, so the same
// call always gives the same report.
type Report struct {
	// Game is the game's id, and Name its short form.
	Game  string `json:"game"`
	Name  string `json:"name"`
	Scale Scale  `json:"scoring"`
	env.Starts
	Seed uint64 `json:"seed"`
	// Repeats is how often each deal was played, if more than once.
	Repeats int     `json:"repeats,omitempty"`
	Agents  []Score `json:"agents"`
	// Pairs compares each agent with each later one.
	Pairs []Pair `json:"pairs,omitempty"`
	// WithoutLuck is in the order of Pairs, if it was asked for. LuckDigest is that of the network which measured the luck.
	WithoutLuck []LuckFree `json:"without_luck,omitempty"`
	LuckDigest  string     `json:"luck_digest,omitempty"`
	// Solver and each agent's Review are there if the deals were solved.
	Solver *Solvability `json:"solver,omitempty"`
	// Agreement has an entry for each agent and each other, if it was asked for.
	Agreement []Agreement `json:"agreement,omitempty"`
}

// Score is one agent's results.
type Score struct {
	// Agent is its label, and Kind its agents.Player's. That is saved as its digest is, and not printed.
	Agent string `json:"agent"`
	Kind  string `json:"-"`
	Figures
	Truncated int `json:"truncated"`
	// Steps and CardsPlaced are totals over the episodes.
	Steps       int64 `json:"steps"`
	CardsPlaced int64 `json:"cards_placed"`
	// BadReplies counts the replies of a player by text that named no legal move.
	BadReplies int `json:"bad_replies"`
	// CutOffReplies counts those of them that were stopped at a token limit.
	CutOffReplies int `json:"cut_off_replies"`
	// Ends counts the episodes by their end_reason.
	Ends   map[string]int `json:"ends"`
	Review *Review        `json:"review,omitempty"`
}

func (r *Report) repeats() int { return max(r.Repeats, 1) }

// complete takes the pairs of games that are worth so many independent deals, and derives the rest from the counts.
func (r *Report) complete(pairs []SharedPair, worth float64) {
	for i := range r.Agents {
		score := &r.Agents[i]
		score.Truncated = score.Ends[env.Truncated.String()]
		score.MeanCards = float64(score.CardsPlaced) / float64(max(score.Episodes, 1)) // which even the first release's counts give
	}
	r.Pairs = nil
	for _, pair := range correct(pairs) {
		a, b := r.Agents[pair.AgentA], r.Agents[pair.AgentB]
		pair.A, pair.B, pair.CardsDifference = a.Agent, b.Agent, cmp.Or(pair.CardsDifference, a.MeanCards-b.MeanCards)
		r.Pairs = append(r.Pairs, pair.Pair)
	}
	for i := range r.WithoutLuck {
		r.WithoutLuck[i].setFigures(r.Episodes)
	}
	r.computeReviews(worth)
}
