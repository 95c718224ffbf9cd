package agents

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// klondikePlayer returns a player of Klondike from a maker of agents that know only progress actions.
func klondikePlayer(game *klondike.Game, name, digest string, newAgent func() Agent) Player {
	player := Player{Name: name, Digest: digest, New: newAgent}
	if game.Rules().Atomic {
		player.New = func() Agent { return &byHand{planner: newAgent()} }
	}
	return player
}

// byHand plays single hand moves without going round in circles: it takes the
// first move of the progress action that its planner chooses.
type byHand struct {
	planner Agent
	view    klondike.View
	plan    Decision
}

func (h *byHand) Act(view env.View, rng *env.Rand, d *Decision) error {
	v, err := viewAs[*klondike.View](view)
	if err != nil {
		return err
	}
	// Turning the stock, the last action if it is legal, is all there is to do
	// while some of it is unseen, and when the game is lost.
	d.Action = d.Legal[len(d.Legal)-1]
	if !v.AsProgress(&h.view) {
		return nil
	}
	h.plan.pose(h.view.Legal(h.plan.Legal[:0]))
	if len(h.plan.Legal) == 0 {
		return nil
	}
	if err := h.planner.Act(&h.view, rng, &h.plan); err != nil {
		return err
	}
	d.Action = h.view.FirstHandMove(h.withoutUndoing(h.plan.Action))
	return nil
}

// withoutUndoing puts off an action whose first move could be undone, while a
// pile offers one that cannot. The second half of such an action is one of those.
func (h *byHand) withoutUndoing(chosen env.Action) env.Action {
	move := h.view.Move(chosen)
	if !move.Frees && !move.Crosses {
		return chosen
	}
	for _, action := range h.plan.Legal {
		other := h.view.Move(action)
		sendsHome := other.To == klondike.Foundation && other.From != klondike.Stock
		if sendsHome || move.Crosses && other.Card == move.Card && !other.Crosses && !other.Frees {
			return action
		}
	}
	return chosen
}
