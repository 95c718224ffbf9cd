package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// forActions fits a chooser of progress actions to the game's kind of action.
func forActions(game *klondike.Game, planner Chooser) Chooser {
	if game.Rules().Atomic {
		return (&byHand{planner: planner}).choose
	}
	return planner
}

// byHand plays single hand moves without going round in circles: it takes the
// first move of the progress action that its planner chooses.
type byHand struct {
	planner Chooser
	view    klondike.View
	legal   []env.Action
}

func (h *byHand) choose(view *klondike.View, legal []env.Action) env.Action {
	// Turning the stock, the last action if it is legal, is all there is to do
	// while some of it is unseen, and when the game is lost.
	turnStock := legal[len(legal)-1]
	if !view.AsProgress(&h.view) {
		return turnStock
	}
	h.legal = h.view.Legal(h.legal[:0])
	if len(h.legal) == 0 {
		return turnStock
	}
	return h.view.FirstHandMove(h.withoutUndoing(h.planner(&h.view, h.legal)))
}

// withoutUndoing puts off an action whose first move could be undone, while a
// pile offers one that cannot. The second half of such an action is one of those.
func (h *byHand) withoutUndoing(chosen env.Action) env.Action {
	move := h.view.Move(chosen)
	if !move.Frees && !move.Crosses {
		return chosen
	}
	for _, action := range h.legal {
		other := h.view.Move(action)
		sendsHome := other.To == klondike.Foundation && other.From != klondike.Stock
		if sendsHome || move.Crosses && other.Card == move.Card && !other.Crosses && !other.Frees {
			return action
		}
	}
	return chosen
}
