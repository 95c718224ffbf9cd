package catalog

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

type searchOptions struct {
	Version int    `name:"version" choices:"2" help:"a version has its own defaults and policy, and always plays the same games"`
	Policy  string `name:"policy" help:"the .safetensors or .onnx file that proposes lines"`
}

type effortOptions struct {
	Quick bool `name:"effort" choices:"full quick" help:"full, or quick for about a tenth of the time"`
}

var searchDefaults = searchOptions{Version: 2, Policy: "shipped"}

var searchEntry = newEntry("search", buildSearch, "plans over tables sampled from its view; docs/search.md has each game's defaults",
	&effortOptions{}, &searchDefaults, &search.Settings{})

func buildSearch(r request) (agents.Player, error) {
	if version, _ := r.options.Text("version"); version == "1" {
		return agents.Player{}, usage.Errorf("search: version is \"1\", want 2; CHANGELOG.md has the options that play as version 1 did")
	}
	chosen := searchDefaults
	if err := r.options.Read(&chosen); err != nil {
		return agents.Player{}, err
	}
	source := request{game: r.game, name: "policy", options: &settings.Options{}, note: r.note}
	if chosen.Policy != searchDefaults.Policy {
		source.name = chosen.Policy
	}
	guide, err := loadModel(source)
	if err != nil {
		return agents.Player{}, err
	}
	return newSearch(r.game, guide, r.options)
}

// Search returns the search with the game's defaults, guided by any model of the
// game. The list holds options of the agent "search", as in "effort=quick", or is empty.
func Search(game env.Game, guide policy.Model, list string) (agents.Player, error) {
	options, err := settings.ParseList("search", list)
	if err != nil {
		return agents.Player{}, err
	}
	player, err := newSearch(game, guide, options)
	if err != nil {
		return agents.Player{}, err
	}
	return player, options.Done()
}

func newSearch(game env.Game, guide policy.Model, options *settings.Options) (agents.Player, error) {
	var effort effortOptions
	if err := options.Read(&effort); err != nil {
		return agents.Player{}, err
	}
	forGame := defaultsFor(game)
	budget := forGame.full
	if effort.Quick {
		budget = forGame.quick
	}
	if err := options.Read(&budget); err != nil {
		return agents.Player{}, err
	}
	return search.New(game, guide, budget, forGame.newEndgame)
}
