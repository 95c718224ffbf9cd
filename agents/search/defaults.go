package search

import (
	"github.com/patience-rl/patience/agents/search/internal/endgame"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
)

// Defaults returns settings that did well on validation deals, and that take
// well under a second a game.
func Defaults(game env.Game) Settings {
	settings := FirstDefaults(game)
	switch game := game.(type) {
	case *metro.Game:
		settings.Endgame = 9
	case *klondike.Game:
		if isOneBlindPass(game.Rules()) {
			// Whole playouts judge best here, and pay only in the few games that may be won.
			settings = Settings{Samples: 256, Lines: 4, Playout: toTheEnd, Prior: 0.002, Hopeless: 0.1}
		}
	}
	return settings
}

// toTheEnd is more actions than any game has.
const toTheEnd = 1000

func isOneBlindPass(rules klondike.Rules) bool { return rules.Passes == 1 && rules.Draw == 1 }

// QuickDefaults returns settings that take about a tenth of the time.
func QuickDefaults(game env.Game) Settings {
	settings := Defaults(game)
	settings.Lines = 4
	settings.Samples = 16
	settings.States = min(settings.States, 120)
	if _, isMetro := game.(*metro.Game); isMetro {
		settings.Samples, settings.Playout, settings.Endgame = 80, 4, 8
	}
	return settings
}

// FirstDefaults returns the settings of version 1, which never change.
func FirstDefaults(game env.Game) Settings {
	switch game := game.(type) {
	case *klondike.Game:
		switch rules := game.Rules(); {
		case rules.Passes == klondike.Unlimited:
			return Settings{Samples: 512, Lines: 12, States: 200, Prior: 0.002}
		case isOneBlindPass(rules):
			// A solver that knows the whole stock is no guide to one blind pass.
			return Settings{Samples: 256, Lines: 6, Playout: 4, Prior: 0.001}
		}
		// Each draw may show a card, so a game takes many more plans.
		return Settings{Samples: 128, Lines: 6, States: 200, Prior: 0.002}
	case *metro.Game:
		if game.Rules().OptionalPlay {
			return Settings{Samples: 384, Lines: 4, Playout: 8, Prior: 0.002}
		}
	}
	// With all cards known nearly every Metro table is a win, so a solver
	// tells the lines apart no better than chance.
	return Settings{Samples: 1024, Lines: 4, Playout: 14, Prior: 0.0015}
}

// endgameSolver works out exact chances, once few cards are unseen.
type endgameSolver interface {
	IsQuick(view env.View) bool
	Chance(view env.View, action env.Action) float64
}

func newEndgame(game env.Game) endgameSolver {
	if game, ok := game.(*metro.Game); ok {
		return endgame.NewMetro(game)
	}
	return nil
}
