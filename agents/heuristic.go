package agents

import (
	klondikeagents "github.com/patience-rl/patience/agents/klondike"
	metroagents "github.com/patience-rl/patience/agents/metro"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Heuristic returns the rule-based player for Klondike or Metro Solo.
func Heuristic(game env.Game) (Player, error) {
	switch game := game.(type) {
	case *klondike.Game:
		return handWritten("heuristic", 2, game, klondikeagents.Heuristic), nil
	case *metro.Game:
		return handWritten("heuristic", 2, game, metroagents.Heuristic), nil
	}
	return Player{}, usage.Errorf("there is no heuristic for %s; use random or a trained policy", game.Spec().Name)
}

// Advice returns the player that follows Metro Solo's rule sheet: it covers
// the matching top with the fewest points.
func Advice(game env.Game) (Player, error) {
	if game, ok := game.(*metro.Game); ok {
		return handWritten("advice", 1, game, metroagents.Advice), nil
	}
	return Player{}, usage.Errorf("advice plays only metro, not %s; use heuristic", game.Spec().Name)
}

// Lookahead returns a hand-written player of Klondike that has the same
// lookahead as the shipped policy. So it shows what learning adds to that.
func Lookahead(game env.Game) (Player, error) {
	if game, ok := game.(*klondike.Game); ok {
		return handWritten("lookahead", 1, game, klondikeagents.Lookahead), nil
	}
	return Player{}, usage.Errorf("lookahead plays only Klondike, not %s; use heuristic", game.Spec().Name)
}

// handWritten makes a player of a game's rule for choosing. The version goes up when its play changes.
func handWritten[G env.Game, V env.View](name string, version int, game G, newChooser func(G) func(V, []env.Action) env.Action) Player {
	return Player{Name: name, Kind: name, Digest: result.Digest(name, version), New: func() Agent {
		choose := newChooser(game)
		return Func(func(view env.View, _ *env.Rand, d *Decision) error {
			own, ok := view.(V)
			if !ok {
				return usage.Mismatchf("the agent was made for another game: it reads a %T, and got a %T", own, view)
			}
			d.Action = d.Legal[0]
			if len(d.Legal) > 1 {
				d.Action = choose(own, d.Legal)
			}
			return nil
		})
	}}
}
