package catalog

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/policy/shipped"
	"github.com/patience-rl/patience/agents/search"
)

var searchEntry = Entry{"search", "plans over tables sampled from its view; docs/search.md has each game's defaults", []Option{
	{"samples", "by game", "most tables sampled for one plan"},
	{"lines", "by game", "most lines compared in one plan"},
	{"playout", "by game", "actions that the policy takes after a line, before the table is judged"},
	{"states", "by game", "budget of the solver that judges a table; with 0 the policy's estimate judges"},
	{"prior", "by game", "chance of a win that one unit of the policy's log-probability is worth"},
	{"policy", "shipped", "the " + policySuffix + " policy that proposes lines"},
	epsilon,
}, buildSearch}

func buildSearch(r request) (agents.Player, error) {
	settings := search.Defaults(r.game)
	settings.Samples = r.set.Int("samples", settings.Samples, 1, 100_000)
	settings.Lines = r.set.Int("lines", settings.Lines, 1, 256)
	settings.Playout = r.set.Int("playout", settings.Playout, 0, 1000)
	settings.States = r.set.Int("states", settings.States, 0, 1_000_000)
	settings.Prior = r.set.Float("prior", settings.Prior, 0, 1)
	settings.Blend = r.set.Float("blend", settings.Blend, 0, 1)
	settings.Endgame = r.set.Int("endgame", settings.Endgame, 0, 12)
	var guide *policy.Policy
	var err error
	if path, given := r.set.Text("policy"); given && path != "shipped" {
		guide, err = policy.Load(path)
	} else {
		guide, err = shipped.For(r.game)
	}
	if err != nil {
		return agents.Player{}, err
	}
	player, err := search.New(r.game, guide, settings)
	if note := guide.Note(r.game); note != "" && err == nil {
		r.note("search: " + note)
	}
	return player, err
}
