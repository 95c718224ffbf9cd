package klondike

import (
	"slices"

	"github.com/patience-rl/patience/agents/internal/choose"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// Lookahead returns the player that weighs what the shipped policy's lookahead finds.
func Lookahead(game *klondike.Game) Chooser {
	var found []klondike.Lookahead
	return forActions(game, func(view *klondike.View, legal []env.Action) env.Action {
		found = view.LookAhead(found[:0], legal)
		return choose.Best(legal, func(action env.Action) int { return weigh(found[slices.Index(legal, action)]) })
	})
}

// The points that an action earns. They were tuned on train deals of draw 3.
const (
	forTurningACard = 174
	// For each face-down card of the pile that it turns.
	perFaceDown = 13
	// For each other face-down card that can still be turned afterwards.
	perTurnable = 33
	// If it turns no card, for each action that must come before one can be turned.
	perDelay = -23
	// For each card of the stock that can still come to the top.
	perReachable = 22
	// For each card that can get to a foundation.
	perHome = 7

	forLeavingTheStock = 20
	forGoingHome       = -6
	// A card that nothing can need goes home before anything else is done.
	forASafeCard = 10_000
)

func weigh(p klondike.Lookahead) int {
	if p.Safe {
		return forASafeCard
	}
	points := perTurnable*p.Turnable + perReachable*p.Reachable + perHome*p.Home
	if p.Turns {
		points += forTurningACard + perFaceDown*p.FaceDown
	} else {
		points += perDelay * p.Delay
	}
	if p.From == klondike.Stock {
		points += forLeavingTheStock
	}
	if p.To == klondike.Foundation {
		points += forGoingHome
	}
	return points
}
