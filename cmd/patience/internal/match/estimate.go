package match

import (
	"fmt"
	"math"

	"github.com/patience-rl/patience/env"
)

// Estimate says how a game will end: by the chance of a win, by the cards placed, or by both.
type Estimate struct {
	Chance *float64 `json:"chance,omitempty"`
	Cards  *float64 `json:"cards,omitempty"`
	// Sure says that Chance is 0 or 1 by proof, however the unseen cards lie.
	Sure bool `json:"-"`
}

// estimateOf takes the reward that is still to come on a table.
func estimateOf(game env.Game, table env.State, value float64, forCards bool) Estimate {
	if forCards {
		cards := float64(table.Placed()) + value*float64(game.Spec().CardsToPlace)
		return Estimate{Cards: new(math.Round(cards*100) / 100)}
	}
	return Estimate{Chance: new(math.Round(value*1e4) / 1e4)}
}

// proved returns the estimate once the game is known to be won, or lost.
func (e Estimate) proved(game env.Game, isWon bool) Estimate {
	e.Sure, e.Chance = true, new(0.0)
	if isWon {
		e.Chance = new(1.0)
		if env.ScoringOf(game).Cards {
			e.Cards = new(float64(game.Spec().CardsToPlace))
		}
	}
	return e
}

// IsGiven reports whether there is any estimate.
func (e Estimate) IsGiven() bool { return e.Chance != nil || e.Cards != nil }

// Surely returns "won" or "lost" where that is proved, and otherwise "".
func (e Estimate) Surely() string {
	switch {
	case !e.Sure:
		return ""
	case *e.Chance > 0:
		return "won"
	}
	return "lost"
}

// Say puts an estimate in words. It says 0% or 100% only by proof.
func (e Estimate) Say() string {
	switch {
	case e.Cards != nil && e.Surely() != "won":
		return fmt.Sprintf("%.1f cards", *e.Cards)
	case e.Sure:
		return "surely " + e.Surely()
	case *e.Chance < 0.01:
		return "wins <1%"
	case *e.Chance > 0.99:
		return "wins >99%"
	}
	return fmt.Sprintf("wins %.0f%%", 100**e.Chance)
}

// Figure is Say for a column of numbers.
func (e Estimate) Figure() string {
	if e.Cards != nil {
		return fmt.Sprintf("%5.2f cards", *e.Cards)
	}
	return fmt.Sprintf("wins %5.1f%%", 100**e.Chance)
}
