package eval

import (
	"github.com/patience-rl/patience/env"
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
	// WithoutLuck is in the order of Pairs, if it was asked for. LuckDigest is that of the network which measured the luck.
	WithoutLuck []LuckFree `json:"without_luck,omitempty"`
	LuckDigest  string     `json:"luck_digest,omitempty"`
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
	// BadReplies counts the replies of a player by text that named no legal move.
	BadReplies int `json:"bad_replies"`
	// Ends counts the episodes by their end_reason.
	Ends   map[string]int `json:"ends"`
	Review *Review        `json:"review,omitempty"`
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
}

func newPair(a, b string, games stats.Paired) Pair {
	pair := Pair{A: a, B: b, Difference: games.Difference(), CI95: games.Interval(), PValue: games.PValue()}
	pair.OnlyA, pair.OnlyB = games.Leads()
	return pair
}

func (r *Report) repeats() int { return max(r.Repeats, 1) }

// setFigures derives every rate, interval and p-value. It is given each agent's
// games, those of each agent with each later one, and how many of the deals differ.
func (r *Report) setFigures(rates []stats.Rate, pairs []stats.Paired, distinctDeals int) {
	r.Pairs = nil
	var pValues []float64
	for a := range r.Agents {
		score := &r.Agents[a]
		score.Episodes = r.Episodes * r.repeats()
		score.Wins, score.Truncated = score.Ends[env.Won.String()], score.Ends[env.Truncated.String()]
		score.WinRate, score.CI95 = float64(score.Wins)/float64(max(score.Episodes, 1)), rates[a].Interval()
		for _, other := range r.Agents[a+1:] {
			pair := newPair(score.Agent, other.Agent, pairs[len(r.Pairs)])
			r.Pairs, pValues = append(r.Pairs, pair), append(pValues, pair.PValue)
		}
	}
	for i, corrected := range stats.Holm(pValues) {
		r.Pairs[i].PHolm = corrected
	}
	for i := range r.WithoutLuck {
		r.WithoutLuck[i].setFigures(r.Episodes)
	}
	r.computeReviews(distinctDeals)
}
