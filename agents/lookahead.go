package agents

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/usage"
)

// Lookahead returns a hand-written player of Klondike that has the same
// lookahead as the shipped policy. So it shows what learning adds to that.
func Lookahead(game env.Game) (Player, error) {
	if game, ok := game.(*klondike.Game); ok {
		return klondikePlayer(game, "lookahead", identity.Digest("lookahead", 1), func() Agent { return &lookahead{} }), nil
	}
	return Player{}, usage.Errorf("lookahead plays only Klondike, not %s; use heuristic", game.Spec().Name)
}

type lookahead struct{ prospects []klondike.Prospect }

func (l *lookahead) Act(view env.View, _ *env.Rand, d *Decision) error {
	v, err := viewAs[*klondike.View](view)
	if err != nil {
		return err
	}
	if len(d.Legal) > 1 {
		l.prospects = v.Prospects(l.prospects[:0], d.Legal)
	}
	chooseBest(d, func(action env.Action) int { return weigh(l.prospects[slices.Index(d.Legal, action)]) })
	return nil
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

func weigh(p klondike.Prospect) int {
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
