package env

import "fmt"

// Replay takes the actions of a recorded game in state, from its deal on. It
// calls visit, which may be nil, before each action, and stops at an error.
func Replay(state State, deal Deal, actions []Action, visit func(step int) error) error {
	if err := state.Reset(deal); err != nil {
		return err
	}
	for step, action := range actions {
		if visit != nil {
			if err := visit(step); err != nil {
				return err
			}
		}
		if _, err := state.Apply(action); err != nil {
			return fmt.Errorf("step %d: %w", step, err)
		}
	}
	return nil
}

// ReplayStates returns the states of a recorded game: before each action, and after
// the last. It reuses those of spare.
func ReplayStates(game Game, deal Deal, actions []Action, spare []State) ([]State, error) {
	states := spare[:cap(spare)]
	for i := range len(actions) + 1 {
		if i == len(states) {
			states = append(states, nil)
		}
		if states[i] == nil {
			states[i] = game.NewState()
		}
	}
	last := states[len(actions)]
	return states[:len(actions)+1], Replay(last, deal, actions, func(step int) error {
		states[step].CopyFrom(last)
		return nil
	})
}

// FindMoves returns the actions for hand moves from a deal on, in a game that came from ByHand.
func FindMoves(game Game, deal Deal, moves []string) (actions []Action, _ error) {
	state := game.NewState()
	if err := state.Reset(deal); err != nil {
		return nil, err
	}
	for _, move := range moves {
		action, found, err := FindMove(game, state, move)
		if found {
			actions = append(actions, action)
			_, err = state.Apply(action)
		}
		if err != nil {
			return nil, err
		}
	}
	return actions, nil
}
