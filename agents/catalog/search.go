package catalog

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/options"
	"github.com/patience-rl/patience/internal/usage"
)

const searchVersion = "2"

var searchEntry = Entry{"search", "plans over tables sampled from its view; docs/search.md has each game's defaults", []Option{
	{"effort", "full", "full, or quick for about a tenth of the time"},
	{"version", searchVersion, "a version has its own defaults and policy, and always plays the same games"},
	{"samples", "by game", "most tables sampled for one plan"},
	{"lines", "by game", "most lines compared in one plan"},
	{"playout", "by game", "actions that the policy takes after a line, before the table is judged"},
	{"states", "by game", "budget of the solver that judges a table; with 0 the policy's estimate judges"},
	{"prior", "by game", "chance of a win that one unit of the policy's log-probability is worth"},
	{"endgame", "by game", "unseen cards from which Metro Solo's chances are worked out exactly"},
	{"hopeless", "by game", "the policy's estimate below which it follows the policy and samples nothing"},
	{"policy", "shipped", "the .safetensors or .onnx file that proposes lines"},
	epsilon,
}, buildSearch}

func buildSearch(r request) (agents.Player, error) {
	if version, given := r.set.Text("version"); given && version != searchVersion {
		return agents.Player{}, usage.Errorf("search: version is %.20q, want %s; CHANGELOG.md has the options that play as version 1 did", version, searchVersion)
	}
	source := request{game: r.game, name: "policy", set: &options.Set{}, note: r.note}
	if path, given := r.set.Text("policy"); given && path != "shipped" {
		source.name = path
	}
	guide, err := loadModel(source)
	if err != nil {
		return agents.Player{}, err
	}
	return newSearch(r.game, guide, r.set)
}

// Search returns the search with the game's defaults, guided by any model of the
// game. The list holds options of the agent "search", as in "effort=quick", or is empty.
func Search(game env.Game, guide policy.Model, list string) (agents.Player, error) {
	set, err := options.ParseList("search", list)
	if err != nil {
		return agents.Player{}, err
	}
	player, err := newSearch(game, guide, set)
	if err != nil {
		return agents.Player{}, err
	}
	return player, set.Done()
}

func newSearch(game env.Game, guide policy.Model, set *options.Set) (agents.Player, error) {
	forGame := defaultsFor(game)
	settings := forGame.full
	if set.Switch("effort", false, "full", "quick") {
		settings = forGame.quick
	}
	settings.Samples = set.Int("samples", settings.Samples, 1, 100_000)
	settings.Lines = set.Int("lines", settings.Lines, 1, 256)
	settings.Playout = set.Int("playout", settings.Playout, 0, 1000)
	settings.States = set.Int("states", settings.States, 0, 1_000_000)
	settings.Prior = set.Float("prior", settings.Prior, 0, 1)
	settings.Endgame = set.Int("endgame", settings.Endgame, 0, 12)
	settings.Hopeless = set.Float("hopeless", settings.Hopeless, 0, 1)
	return search.New(game, guide, settings, forGame.newEndgame)
}
