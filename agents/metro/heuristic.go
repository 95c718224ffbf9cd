// Package metro has the hand-written players of Metro Solo, of which package
// agents makes Agents, and the [Endgame] that the search plays exactly.
package metro

import (
	"math"
	"math/bits"

	"github.com/patience-rl/patience/agents/internal/choose"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
)

// Chooser picks one of a view's legal actions. It serves one goroutine.
type Chooser = func(view *metro.View, legal []env.Action) env.Action

// Heuristic returns the player that keeps the most cards playable.
func Heuristic(game *metro.Game) Chooser { return onBestPile(game, coverage) }

// Advice returns the rule sheet's player.
func Advice(game *metro.Game) Chooser { return onBestPile(game, fewestPoints) }

// onBestPile plays whenever it can, on the pile that scores highest.
func onBestPile(game *metro.Game, score func(game *metro.Game, table *metro.Table, pile int) int) Chooser {
	var table metro.Table
	return func(view *metro.View, legal []env.Action) env.Action {
		view.Table(&table)
		return choose.Best(legal, func(action env.Action) int {
			if action == metro.Draw {
				return math.MinInt
			}
			return score(game, &table, int(action))
		})
	}
}

func fewestPoints(game *metro.Game, table *metro.Table, pile int) int {
	return -game.Rules().Pack[table.Tops[pile]].Points
}

// coverage counts the unplaced cards that would match a top after the play,
// and breaks ties by those that would match two.
func coverage(game *metro.Game, table *metro.Table, pile int) int {
	card, tops := table.Playing[len(table.Playing)-1], table.Tops
	tops[pile] = card
	var once, twice uint64
	for _, top := range tops {
		twice |= once & game.Matches(top)
		once |= game.Matches(top)
	}
	unplaced := table.Unplaced &^ (1 << card)
	return metro.PackSize*bits.OnesCount64(once&unplaced) + bits.OnesCount64(twice&unplaced)
}
