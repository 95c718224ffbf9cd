package value

import (
	"context"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/internal/plan"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/result"
)

// DefaultPositions is how many positions the player lists for each turned card.
const DefaultPositions = 2000

// Width returns the listing that goes with a number of positions.
func Width(positions int) lines.Width {
	return lines.Width{Positions: positions, Lines: 5 + positions/40}
}

// Player returns the player that takes the line whose end the network values most.
func (n *Network) Player(game env.Game, positions int) (agents.Player, error) {
	if err := lines.Check(game); err != nil {
		return agents.Player{}, err
	}
	return agents.Player{Name: "value", Digest: result.Digest("value", n.Digest(), positions), New: func() agents.Agent {
		ranker, speller := n.NewRanker(), lines.NewSpeller(game)
		choice := []plan.Choice{{Chance: plan.Unjudged}}
		return plan.NewAgent(game, func(_ context.Context, view env.View, _ *env.Rand) ([]plan.Choice, error) {
			if logits := ranker.Logits(speller.Read(view), Width(positions)); len(logits) > 0 {
				choice[0].Actions = speller.Line(choice[0].Actions[:0], &ranker.Lister, policy.Best(logits))
			} else {
				choice[0].Actions = speller.PlayOut(choice[0].Actions[:0])
			}
			return choice, nil
		})
	}}, nil
}
