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

var W = [10]int{40, 3, 20, 4, 3, 2, 0, 0, 0, 0}

func weigh(p klondike.Prospect) int {
	if p.Safe {
		return 10000
	}
	points := W[1]*p.FaceDown + W[2]*p.Turnable + W[4]*p.Playable + W[5]*p.Reachable + W[6]*p.Home
	if p.Turns {
		points += W[0]
	} else {
		points -= W[3] * p.Delay
	}
	if p.From == klondike.Stock {
		points += W[7]
	}
	if p.To == klondike.Foundation {
		points += W[8]
	}
	if p.Card == klondike.Unknown {
		points += W[9]
	}
	return points
}
