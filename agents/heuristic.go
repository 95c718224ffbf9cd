package agents

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/usage"
)

// Heuristic returns the rule-based player for Klondike or Metro Solo.
func Heuristic(game env.Game) (Player, error) {
	switch game := game.(type) {
	case *klondike.Game:
		return Player{Name: "heuristic", New: func() Agent { return &klondikeHeuristic{rules: game.Rules()} }}, nil
	case *metro.Game:
		return Player{Name: "heuristic", New: func() Agent { return &metroPlayer{game: game, score: coverage} }}, nil
	}
	return Player{}, usage.Errorf("there is no heuristic for %s; use random or a trained policy", game.Spec().Name)
}

// Advice returns the player that follows Metro Solo's rule sheet: it covers
// the matching top with the fewest points.
func Advice(game env.Game) (Player, error) {
	if game, ok := game.(*metro.Game); ok {
		return Player{Name: "advice", New: func() Agent { return &metroPlayer{game: game, score: fewestPoints} }}, nil
	}
	return Player{}, usage.Errorf("advice plays only metro, not %s; use heuristic", game.Spec().Name)
}

// chooseBest takes the first of the legal actions with the highest score.
func chooseBest(d *Decision, score func(env.Action) int) {
	d.Action = d.Legal[0]
	if len(d.Legal) == 1 {
		return
	}
	best := score(d.Action)
	for _, action := range d.Legal[1:] {
		if points := score(action); points > best {
			d.Action, best = action, points
		}
	}
}
