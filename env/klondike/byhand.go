package klondike

import "github.com/patience-rl/patience/env"

// AsProgress sets dst to the position of an atomic game as progress actions
// would see it, so that a player can plan with those. With unlimited passes
// they know the whole stock, so it reports false until the player has seen that.
func (v *View) AsProgress(dst *View) bool {
	*dst = *v
	dst.mode &^= atomic
	if v.redeals == endlessRedeals {
		if v.unseen > 0 {
			return false
		}
		dst.mode |= freeStock
	}
	dst.findReach()
	dst.findActions()
	return true
}

// FirstHandMove returns the atomic action with which a legal progress action begins.
func (v *View) FirstHandMove(action env.Action) env.Action {
	if action >= Draw {
		return action
	}
	card, to := splitAction(action)
	switch {
	case v.needsCrossing(card, to):
		crosser, onto := v.crossing(card, to)
		return MoveAction(Card(crosser), int(onto))
	case !v.inTalon(card) || v.waste > 0 && v.stock[v.waste-1] == card:
		return action
	case v.waste == v.size:
		return Redeal
	}
	return Draw
}
