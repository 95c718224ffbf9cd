package eval

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

// Scale says how a game's score, which is the cards placed, is counted.
type Scale struct {
	env.Scoring
	// Total is the most that can be placed. It is 0 if that is not known, and there is then no score.
	Total int `json:"cards_to_place"`
}

// ScaleOf returns a game's.
func ScaleOf(game env.Game) Scale { return Scale{env.ScoringOf(game), game.Spec().CardsToPlace} }

// ScaleOfID is ScaleOf for a stored result that has only its game's id.
func ScaleOfID(id string) Scale {
	game, err := games.FromID(id)
	if err != nil {
		return Scale{}
	}
	return ScaleOf(game)
}

// Placed returns the figures of a mean number of cards, given with its interval.
func (s Scale) Placed(mean float64, interval Interval) Placed {
	p := Placed{MeanCards: mean, CardsCI95: interval}
	if s.Stake > 0 {
		p.Dollars = new(s.Dollars(mean))
	}
	if s.Stake > 0 && p.HasScore() {
		p.DollarsCI95 = Interval{s.Dollars(p.CardsCI95[0]), s.Dollars(p.CardsCI95[1])}
	}
	return p
}

// Of turns shares into cards.
func (s Scale) Of(share Interval) Interval {
	return Interval{float64(s.Total) * share[0], float64(s.Total) * share[1]}
}

// Placed is the score of some games: the mean of their cards placed, and in a game for money that of their profit.
type Placed struct {
	MeanCards float64 `json:"mean_cards"`
	// CardsCI95 is left out where each game's cards were not stored.
	CardsCI95   Interval `json:"cards_ci95,omitzero"`
	Dollars     *float64 `json:"dollars,omitempty"`
	DollarsCI95 Interval `json:"dollars_ci95,omitzero"`
}

// HasScore reports whether the score has an interval.
func (p Placed) HasScore() bool { return p.CardsCI95 != Interval{} }

// Measure returns the mean cards or else the win rate, with its interval.
func (f Figures) Measure(byCards bool) (float64, Interval) {
	if byCards {
		return f.MeanCards, f.CardsCI95
	}
	return f.WinRate, f.CI95
}

// CardsTest is a Test of the scores. Its interval is left out where each game's cards were not stored.
type CardsTest struct {
	CardsDifference float64  `json:"cards_difference"`
	CardsCI95       Interval `json:"cards_ci95,omitzero"`
	CardsPValue     float64  `json:"cards_p_value"`
	CardsPHolm      float64  `json:"cards_p_holm"`
}

// Measure returns the test of the scores, or else of the win rates.
func (p Pair) Measure(byCards bool) Test {
	if byCards {
		return Test{p.CardsDifference, p.CardsCI95, p.CardsPValue, p.CardsPHolm}
	}
	return p.Test
}
