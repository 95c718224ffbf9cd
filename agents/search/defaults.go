package search

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// Defaults returns the settings that did best on validation deals, for the
// time that they take.
func Defaults(game env.Game) Settings {
	if _, ok := game.(*klondike.Game); ok {
		return Settings{Samples: 128, Lines: 8, States: 200, Prior: 0.005}
	}
	// With all cards known nearly every Metro table is a win, so a solver
	// tells the lines apart no better than chance.
	return Settings{Samples: 128, Lines: 4, Playout: 6, Prior: 0.003}
}
