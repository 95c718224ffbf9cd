// Package games turns a name such as "klondike-draw3:passes=3" into a game. Start
// at [Presets], which has a line for each.
package games

import (
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/internal/options"
	"github.com/patience-rl/patience/internal/usage"
)

// Preset is a named game, whose options can be changed.
type Preset struct {
	Name    string   `json:"name"`
	About   string   `json:"about"`
	Options []Option `json:"options"`

	// version, if set, is the name under which ids of this game begin.
	version string
	build   func(*options.Set) (env.Game, error)
}

// Option describes one key of a game's name.
type Option struct {
	Key    string `json:"key"`
	Values string `json:"values"`
	About  string `json:"about"`
}

// Presets lists the games.
func Presets() []Preset {
	return []Preset{
		{"klondike", "Klondike by the rule sheet: one card at a time, one pass", klondikeOptions, "klondike-v1", buildKlondike(klondike.OnePass())},
		{"klondike-draw1", "Klondike, one card at a time, unlimited passes", klondikeOptions, "", buildKlondike(klondike.Draw1())},
		{"klondike-draw3", "Klondike, three cards at a time, unlimited passes: the game of the published results", klondikeOptions, "", buildKlondike(klondike.Draw3())},
		{"metro", "Metro Solo, with a reconstructed pack of 52 Underground stations", metroOptions, "metro-v1", buildMetro},
	}
}

// Parse returns the game that preset[:key=value,…] names. It takes a game's id too.
func Parse(text string) (env.Game, error) {
	name, set, err := options.Parse(text)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, preset := range Presets() {
		if name == preset.Name || name == preset.version && name != "" {
			return preset.build(set)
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
	if _, set, err := options.Parse(text); err == nil {
		if pack, given := set.Text("pack"); given && isPackFile(pack) {
			return []string{pack}
		}
	}
	return nil
}

var commonOptions = []Option{
	{"reward", "win, cards", "1 for a win, or each change in the share of cards placed"},
	{"view", "hidden, open", "the player knows the cards seen so far, or all of them"},
	{"observation", "cells, planes, moves", "small numbers for each card, planes of 0 and 1, or facts of each legal action"},
}

func readCommon(set *options.Set) (rewardCards, open bool, observation string) {
	rewardCards = set.Switch("reward", false, "win", "cards")
	open = set.Switch("view", false, "hidden", "open")
	observation = set.Choice("observation", env.Cells, env.Cells, env.Planes, env.Moves)
	return rewardCards, open, observation
}

// asGame keeps a nil pointer from becoming a Game that is not nil.
func asGame[G env.Game](game G, err error) (env.Game, error) {
	if err != nil {
		return nil, err
	}
	return game, nil
}
