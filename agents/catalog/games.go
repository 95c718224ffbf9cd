package catalog

import (
	"fmt"

	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
)

// defaults are what the agents that know no game are given for one. The
// search's settings did well on validation deals, in well under a second a game.
type defaults struct {
	// policy, relative and value name the shipped networks that were trained on the nearest rules.
	policy, relative, value string
	// guided is for a search that a policy leads, and valued for one that a value model does.
	guided, valued efforts
	isOpen         bool
}

// efforts are the search's settings.
type efforts struct{ full, quick search.Settings }

func defaultsFor(game env.Game) defaults {
	d := defaults{
		guided: efforts{
			full:  search.Settings{Samples: 1024, Lines: 4, Positions: 50, Playout: 14, Prior: 0.0015},
			quick: search.Settings{Samples: 80, Lines: 4, Positions: 50, Playout: 4, Prior: 0.0015},
		},
		valued: efforts{
			full:  search.Settings{Samples: 1024, Lines: 4, Positions: 50, Playout: 8, Margin: 0.015, Deviation: 0.01, FirstShare: 0.2},
			quick: search.Settings{Samples: 48, Lines: 3, Positions: 50, Playout: 6, Margin: 0.015, Deviation: 0.01, FirstShare: 0.2},
		},
	}
	switch game := game.(type) {
	case *klondike.Game:
		d.forKlondike(game.Rules())
	case *metro.Game:
		d.forMetro(game.Rules())
	}
	return d
}

func (d *defaults) forKlondike(rules klondike.Rules) {
	d.policy, d.relative, d.isOpen = "klondike", "klondike-draw3-relative", rules.Open
	guided := search.Settings{Samples: 128, Lines: 6, Positions: 50, States: 200, Prior: 0.002}
	switch {
	case rules.Passes == klondike.Unlimited:
		d.forFreeStock(rules)
		guided.Samples, guided.Lines = 512, 12
	case rules.RewardCards:
		d.value = fmt.Sprint("vegas-draw", rules.Draw)
	case rules.Draw == 1 && rules.Passes == 1:
		d.value = "klondike"
	default:
		d.value = "klondike-three-passes"
	}
	if rules.Passes != klondike.Unlimited {
		d.valued.full = search.Settings{Samples: 128, Lines: 4, Positions: 60, Playout: 4, Hopeless: 0.003, Margin: 0.015, Deviation: 0.01, FirstShare: 0.3}
		d.valued.quick = search.Settings{Samples: 1, Lines: 3, Positions: 60, Playout: 1, Hopeless: 0.003, Margin: 0.015, FirstShare: 0.3}
	}
	if rules.Draw == 1 && rules.Passes == 1 {
		// A solver that knows the whole stock is no guide to one blind pass. Whole
		// playouts judge best, and pay only in the few games that may be won.
		guided = search.Settings{Samples: 256, Lines: 4, Positions: 50, Playout: 1000, Prior: 0.002, Hopeless: 0.1}
	}
	if rules.RewardCards {
		// Neither the solver nor a chance of a win tells how many cards a lost game places.
		guided.Playout, guided.States, guided.Hopeless = 1000, 0, 0
	}
	d.guided.full = guided
	guided.Samples, guided.Lines, guided.States = 16, 4, min(guided.States, 120)
	d.guided.quick = guided
}

func (d *defaults) forFreeStock(rules klondike.Rules) {
	d.policy = fmt.Sprint("klondike-draw", rules.Draw)
	d.value = d.policy
	d.valued.full = search.Settings{Samples: 512, Lines: 8, Positions: 600, Playout: 1, States: 200, Margin: 0.018, Deviation: 0.02}
	d.valued.quick = search.Settings{Samples: 1, Lines: 4, Positions: 100, Playout: 1, Margin: 0.011}
	if rules.RewardCards {
		d.value = "klondike-draw3-cards"
	}
	if rules.RewardCards || !rules.AnyRuns {
		// No solver judges these.
		d.valued.full.States = 0
	}
}

// forMetro leaves the judging to playouts. With all cards known nearly every
// table is a win, so a solver tells the lines apart no better than chance.
func (d *defaults) forMetro(rules metro.Rules) {
	d.policy, d.relative, d.value, d.isOpen = "metro", "metro-relative", "metro", rules.Open
	if rules.OptionalPlay {
		d.policy, d.value = "metro-optional", "metro-optional"
		d.guided.full.Samples, d.guided.full.Playout = 384, 8
		d.valued.full.Samples, d.valued.full.Playout = 256, 5
		d.valued.quick.Samples, d.valued.quick.Playout = 32, 2
		d.valued.quick.Lines, d.valued.quick.Positions = 4, 25
	}
	if rules.RewardCards {
		d.value += "-cards"
	}
}
