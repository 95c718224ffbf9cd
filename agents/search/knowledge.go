package search

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/usage"
)

// knowledge is all that the search needs to know of a particular game.
type knowledge struct {
	// unseen counts the cards that the player has not seen.
	unseen func(env.View) int
	// alike reports whether two legal actions lead to the same chances.
	alike func(a, b env.Action) bool
}

func newKnowledge(game env.Game) (knowledge, error) {
	switch game := game.(type) {
	case *klondike.Game:
		if !game.Rules().Atomic {
			return klondikeKnowledge(game.Rules()), nil
		}
	case *metro.Game:
		return metroKnowledge(), nil
	}
	return knowledge{}, usage.Errorf("search plays Klondike with progress actions and Metro Solo, not %s", game.Spec().Name)
}

func klondikeKnowledge(rules klondike.Rules) knowledge {
	var table klondike.Table
	return knowledge{
		unseen: func(view env.View) int {
			view.(*klondike.View).Table(&table)
			unseen := table.UnseenStock
			for _, pile := range table.Piles {
				unseen += count(pile.Down, klondike.Unknown)
			}
			return unseen
		},
		// Where any run can move, a card on one twin can cross to the other.
		alike: func(a, b env.Action) bool {
			return rules.AnyRuns && a < klondike.Draw && a/8 == b/8 && max(a, b)%8 != klondike.Foundation
		},
	}
}

func metroKnowledge() knowledge {
	var table metro.Table
	return knowledge{
		unseen: func(view env.View) int {
			view.(*metro.View).Table(&table)
			return count(table.Playing, metro.Unknown) + count(table.Stock, metro.Unknown)
		},
		alike: func(a, b env.Action) bool { return false },
	}
}

func count[Card comparable](cards []Card, wanted Card) (n int) {
	for _, card := range cards {
		if card == wanted {
			n++
		}
	}
	return n
}
