package catalog

import (
	"strings"

	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/usage"
)

type valueOptions struct {
	Positions int `name:"positions" range:"1 8000" help:"positions that a value network lists in search of each line"`
}

var valueDefaults = valueOptions{value.DefaultPositions}

var shippedValue = newEntry("value", playModel, "takes the line whose afterstate a trained network values most", &valueDefaults)

// ShippedValue returns the value network that was trained on the rules nearest to the game's.
func ShippedValue(game env.Game) (*value.File, error) {
	if _, err := env.FindAfterstates(game); err != nil {
		return nil, err
	}
	name := defaultsFor(game).value
	if name == "" {
		return nil, usage.Errorf("no value network ships for %s; train one with train td", game.Spec().Name)
	}
	return value.Shipped(name)
}

// withRewardOf returns the game with the reward of another's id, as a network can only play for what it has learnt.
func withRewardOf(game env.Game, id string) env.Game {
	const win, cards = ",reward=win", ",reward=cards"
	from, to := cards, win
	if strings.Contains(id, cards) {
		from, to = win, cards
	}
	if own := game.Spec().ID; id != "" && strings.Contains(own, from) {
		if other, err := games.FromID(strings.Replace(own, from, to, 1)); err == nil {
			return other
		}
	}
	return game
}
