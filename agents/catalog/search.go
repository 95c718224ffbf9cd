package catalog

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

type searchOptions struct {
	Version int    `name:"version" choices:"2 3" help:"a version has its own defaults and policy, and always plays the same games"`
	Policy  string `name:"policy" help:"the .safetensors or .onnx file that proposes lines"`
}

type effortOptions struct {
	Quick bool `name:"effort" choices:"full quick" help:"full, or quick for about a tenth of the time"`
}

var searchDefaults = searchOptions{Version: 3, Policy: "shipped"}

var searchEntry = newEntry("search", buildSearch, "plans over tables sampled from its view; docs/search.md has each game's defaults",
	&effortOptions{}, &searchDefaults, &search.Settings{})

func buildSearch(r request) (agents.Player, error) {
	if version, _ := r.options.Text("version"); version == "1" {
		return agents.Player{}, usage.Errorf("search: version is \"1\", want 2 or 3; CHANGELOG.md has the options that play as version 1 did")
	}
	chosen := searchDefaults
	if err := r.options.Read(&chosen); err != nil {
		return agents.Player{}, err
	}
	switch model, err := searchsValueModel(r.game, chosen); {
	case err != nil:
		return agents.Player{}, err
	case model != nil:
		return newValuedSearch(r, model)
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

// searchsValueModel returns the network from train td that is to lead the search, or nil if a policy is.
func searchsValueModel(game env.Game, chosen searchOptions) (*value.Model, error) {
	switch {
	case chosen.Policy != searchDefaults.Policy:
		return loadValueFile(chosen.Policy)
	case chosen.Version > 2 && defaultsFor(game).prefersValue:
		return value.Shipped(game)
	}
	return nil, nil
}

func newValuedSearch(r request, model *value.Model) (agents.Player, error) {
	budget, err := readBudget(r.options, defaultsFor(r.game).valued)
	if err != nil {
		return agents.Player{}, err
	}
	if budget.Prior > 0 {
		r.note("search: prior does nothing unless a policy proposes the lines, as with version=2")
	}
	noteOtherRules(r, model)
	return search.NewValued(r.game, model.Network, budget)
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
	forGame := defaultsFor(game)
	budget, err := readBudget(options, forGame.guided)
	if err != nil {
		return agents.Player{}, err
	}
	return search.New(game, guide, budget, forGame.newEndgame)
}

func readBudget(options *settings.Options, defaults efforts) (search.Settings, error) {
	var effort effortOptions
	if err := options.Read(&effort); err != nil {
		return search.Settings{}, err
	}
	budget := defaults.full
	if effort.Quick {
		budget = defaults.quick
	}
	err := options.Read(&budget)
	return budget, err
}
