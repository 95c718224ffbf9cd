package catalog

import (
	"cmp"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

type searchOptions struct {
	Policy string `name:"policy" help:"the .safetensors or .onnx file that leads, a policy or a value network; or 'policy' for the shipped one"`
}

type effortOptions struct {
	Quick bool `name:"effort" choices:"full quick" help:"full, or quick for a fraction of the time"`
}

var searchDefaults = searchOptions{Policy: "shipped"}

var searchEntry = newEntry("search", buildSearch, "plans over samples of the unseen cards; docs/search.md has each game's defaults",
	&effortOptions{}, &searchDefaults, &search.Settings{})

func buildSearch(r request) (agents.Player, error) {
	chosen := searchDefaults
	if err := r.options.Read(&chosen); err != nil {
		return agents.Player{}, err
	}
	source := request{game: r.game, name: chosen.Policy, options: &settings.Options{}, note: r.note}
	if chosen == searchDefaults {
		source.name = "value"
		if _, err := env.FindAfterstates(r.game); err != nil {
			source.name = "policy"
		}
	}
	guide, err := loadModel(source)
	if err != nil {
		return agents.Player{}, err
	}
	return newSearch(r.game, guide, r.options)
}

// Search returns the search with the game's defaults, led by any policy of the
// game. The list holds options of the agent "search", as in "effort=quick", or is empty.
func Search(game env.Game, guide policy.Model, list string) (agents.Player, error) {
	return searchFromList(game, model{policy: guide}, list)
}

// ValueSearch is Search for a value model.
func ValueSearch(guide value.Model, list string) (agents.Player, error) {
	return searchFromList(guide.Game, model{value: guide}, list)
}

func searchFromList(game env.Game, guide model, list string) (agents.Player, error) {
	options, err := settings.ParseList("search", list)
	if err != nil {
		return agents.Player{}, err
	}
	player, err := newSearch(game, guide, options)
	return player, cmp.Or(err, options.Done())
}

func newSearch(game env.Game, guide model, options *settings.Options) (agents.Player, error) {
	if guide.isValue() {
		budget, err := readBudget(options, defaultsFor(guide.value.Game).valued)
		err = cmp.Or(err, refuseIdle(options, true, "a value network leads", "prior"),
			refuseIdle(options, !budget.Races(), "nothing is sampled without a playout of 2 or more, or states", "samples"))
		if err != nil {
			return agents.Player{}, err
		}
		return search.NewValued(guide.value, budget)
	}
	budget, err := readBudget(options, defaultsFor(game).guided)
	_, noLines := env.FindAfterstates(game)
	err = cmp.Or(err, refuseIdle(options, !guide.policy.HasValue, "the policy gives no value", "hopeless"),
		refuseIdle(options, noLines != nil, "the game has no lines to list", "positions"),
		refuseIdle(options, defaultsFor(game).isOpen, "no card is hidden, and the solver plays", "effort", "samples", "lines", "playout", "states", "prior", "hopeless"))
	if err != nil {
		return agents.Player{}, err
	}
	if !guide.policy.HasValue {
		budget.Hopeless = 0
	}
	return search.New(game, guide.policy, budget)
}

// refuseIdle refuses any of some options that was given, if they would do nothing.
func refuseIdle(options *settings.Options, areIdle bool, reason string, names ...string) error {
	for _, name := range names {
		if _, given := options.Text(name); given && areIdle {
			return usage.Errorf("search: %s would do nothing, as %s; leave it out", name, reason)
		}
	}
	return nil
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
