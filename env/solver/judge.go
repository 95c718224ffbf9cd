package solver

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	klondikesolver "github.com/patience-rl/patience/env/klondike/solver"
)

// Judge looks for wins from afterstates, with the unseen cards fixed by turn: the k-th card
// to show is the same wherever it lies. That is less hopeful than a Solver, and its losses are no proofs.
type Judge interface {
	// Reset prepares for the lines that follow from a view.
	Reset(view env.View)
	// Deal fixes that view's unseen cards, the last of which shows first.
	Deal(cards []uint8)
	// Solve searches within so many states. The cards that showed on the way to end must be those of the deal.
	Solve(end env.Afterstate, states int64) (won, lost bool)
}

// NewJudge returns nil unless the game is Klondike for the win, with a free stock and runs=any.
func NewJudge(game env.Game) Judge {
	if game, ok := game.(*klondike.Game); ok {
		if r := game.Rules(); r.Passes == klondike.Unlimited && r.AnyRuns && !r.Atomic && !r.RewardCards {
			return klondikesolver.NewJudge(r)
		}
	}
	return nil
}
