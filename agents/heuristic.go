package agents

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/usage"
)

// Heuristic returns the rule-based player for Klondike or Metro Solo.
func Heuristic(game env.Game) (Player, error) {
	// The number goes up when the heuristic's play changes.
	digest := identity.Digest("heuristic", 2)
	switch game := game.(type) {
	case *klondike.Game:
		return klondikePlayer(game, "heuristic", digest, func() Agent { return &klondikeHeuristic{rules: game.Rules()} }), nil
	case *metro.Game:
		return Player{Name: "heuristic", Digest: digest, New: func() Agent { return &metroPlayer{game: game, score: coverage} }}, nil
	}
	return Player{}, usage.Errorf("there is no heuristic for %s; use random or a trained policy", game.Spec().Name)
}

// Advice returns the player that follows Metro Solo's rule sheet: it covers
// the matching top with the fewest points.
func Advice(game env.Game) (Player, error) {
	if game, ok := game.(*metro.Game); ok {
		return Player{Name: "advice", Digest: identity.Digest("advice", 1), New: func() Agent { return &metroPlayer{game: game, score: fewestPoints} }}, nil
	}
	return Player{}, usage.Errorf("advice plays only metro, not %s; use heuristic", game.Spec().Name)
}

// viewAs returns a view as the type that an agent was made for.
func viewAs[V env.View](view env.View) (V, error) {
	own, ok := view.(V)
	if !ok {
		return own, usage.Mismatchf("the agent was made for another game: it reads a %T, and got a %T", own, view)
	}
	return own, nil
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
