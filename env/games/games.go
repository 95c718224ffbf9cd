// Package games turns a name such as "klondike-draw3:passes=3" into a game. Start
// at [Presets], which has a line for each.
package games

import (
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

// Preset is a named game, whose options can be changed.
type Preset struct {
	Name    string   `json:"name"`
	About   string   `json:"about"`
	Options []Option `json:"options"`

	// version, if set, is the name under which ids of this game begin.
	version string
	build   func(*settings.Options) (env.Game, error)
}

// Option describes one key of a game's name.
type Option = settings.Help

// Presets lists the games.
func Presets() []Preset {
	return []Preset{
		preset("klondike", "klondike-v1", klondike.New, klondike.OnePass(), "Klondike by the rule sheet: one card at a time, one pass"),
		preset("klondike-draw1", "", klondike.New, klondike.Draw1(), "Klondike, one card at a time, unlimited passes"),
		preset("klondike-draw3", "", klondike.New, klondike.Draw3(), "Klondike, three cards at a time, unlimited passes: the game of the published results"),
		preset("vegas-draw1", "", klondike.New, klondike.Vegas1(), "Klondike for $5 a card on a stake of $52: one card at a time, one pass"),
		preset("vegas-draw3", "", klondike.New, klondike.Vegas3(), "Klondike for $5 a card on a stake of $52: three cards at a time, three passes"),
		preset("metro", "metro-v1", metro.New, metro.Rules{Observation: env.Cells}, "Metro Solo, with a reconstructed pack of 52 Underground stations"),
	}
}

// preset names a game's rules. Their fields that have a help tag are its options.
func preset[Rules any, G env.Game](name, version string, newGame func(Rules) (G, error), defaults Rules, about string) Preset {
	build := func(options *settings.Options) (env.Game, error) {
		rules := defaults
		if err := options.ReadAll(&rules); err != nil {
			return nil, err
		}
		game, err := newGame(rules)
		if err != nil {
			return nil, err
		}
		return game, nil
	}
	return Preset{name, about, settings.Describe(&defaults), version, build}
}

// Parse returns the game that preset[:key=value,…] names. It takes a game's id too.
func Parse(text string) (env.Game, error) {
	name, options, err := settings.Parse(text)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, preset := range Presets() {
		if name == preset.Name || name == preset.version && name != "" {
			return preset.build(options)
		}
		names = append(names, preset.Name)
	}
	return nil, usage.Errorf("unknown game %.60q; the games are %s", name, strings.Join(names, ", "))
}

// FromID returns the game whose Spec has exactly this id. Unlike Parse it
// never opens a file, so it suits ids that come from stored files.
func FromID(id string) (env.Game, error) {
	if len(Files(id)) > 0 {
		return nil, usage.Errorf("%.120q is not a game's id: it names a file", id)
	}
	game, err := Parse(id)
	if err == nil && game.Spec().ID != id {
		return nil, usage.Errorf("%.120q is not a game's id, which has a version and every option", id)
	}
	return game, err
}

// Files lists the files that Parse would read for a name.
func Files(text string) []string {
	if _, options, err := settings.Parse(text); err == nil {
		if pack, given := options.Text("pack"); given && metro.IsPackFile(pack) {
			return []string{pack}
		}
	}
	return nil
}
