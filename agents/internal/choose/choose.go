// Package choose has what the hand-written players of every game share.
package choose

import "github.com/patience-rl/patience/env"

// Best returns the first of the legal actions with the highest score.
func Best(legal []env.Action, score func(env.Action) int) env.Action {
	chosen, best := legal[0], score(legal[0])
	for _, action := range legal[1:] {
		if points := score(action); points > best {
			chosen, best = action, points
		}
	}
	return chosen
}
