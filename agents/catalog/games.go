package catalog

import (
	"fmt"

	metroagents "github.com/patience-rl/patience/agents/metro"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
)

// defaults are what the agents that know no game are given for one. The
// search's settings did well on validation deals, in well under a second a game.
type defaults struct {
	// policy and relative name the shipped policies that were trained on the nearest rules.
	policy, relative string
	// guided is for a search that a policy leads, and valued for one that a network from train td does.
	guided, valued efforts
	prefersValue   bool
	newEndgame     func() search.Endgame
}

// efforts are the search's settings. Quick takes about a tenth of the time of full.
type efforts struct{ full, quick search.Settings }

func defaultsFor(game env.Game) defaults {
	switch game := game.(type) {
	case *klondike.Game:
		return klondikeDefaults(game.Rules())
	case *metro.Game:
		return metroDefaults(game)
	}
	return defaults{guided: efforts{
		full:  search.Settings{Samples: 1024, Lines: 4, Playout: 14, Prior: 0.0015},
		quick: search.Settings{Samples: 16, Lines: 4, Playout: 14, Prior: 0.0015},
	}}
}

// toTheEnd is more actions than any game has.
const toTheEnd = 1000

func klondikeDefaults(rules klondike.Rules) defaults {
	d := defaults{policy: "klondike", relative: "klondike-draw3-relative"}
	d.valued.full = search.Settings{Samples: 512, Lines: 8, Positions: 600, Playout: 1, States: 200}
	d.valued.quick = search.Settings{Samples: 1, Lines: 3, Positions: 200, Playout: 1}
	switch {
	case rules.Passes == klondike.Unlimited:
		d.prefersValue = rules.AnyRuns && !rules.Open && !rules.Atomic
		d.policy = fmt.Sprint("klondike-draw", rules.Draw)
		d.guided.full = search.Settings{Samples: 512, Lines: 12, States: 200, Prior: 0.002}
	case rules.Passes == 1 && rules.Draw == 1:
		// A solver that knows the whole stock is no guide to one blind pass. Whole
		// playouts judge best, and pay only in the few games that may be won.
		d.guided.full = search.Settings{Samples: 256, Lines: 4, Playout: toTheEnd, Prior: 0.002, Hopeless: 0.1}
	default:
		// Each draw may show a card, so a game takes many more plans.
		d.guided.full = search.Settings{Samples: 128, Lines: 6, States: 200, Prior: 0.002}
	}
	d.guided.quick = d.guided.full
	d.guided.quick.Samples = 16
	d.guided.quick.Lines = 4
	d.guided.quick.States = min(d.guided.full.States, 120)
	return d
}

func metroDefaults(game *metro.Game) defaults {
	// With all cards known nearly every table is a win, so a solver tells the
	// lines apart no better than chance, and playouts judge.
	d := defaults{
		policy: "metro", relative: "metro-relative",
		guided:     efforts{full: search.Settings{Samples: 1024, Lines: 4, Playout: 14, Prior: 0.0015, Endgame: 9}},
		newEndgame: func() search.Endgame { return metroagents.NewEndgame(game) },
	}
	if game.Rules().OptionalPlay {
		d.policy = "metro-optional"
		d.guided.full = search.Settings{Samples: 384, Lines: 4, Playout: 8, Prior: 0.002, Endgame: 9}
	}
	d.guided.quick = search.Settings{Samples: 80, Lines: 4, Playout: 4, Prior: d.guided.full.Prior, Endgame: 8}
	return d
}
