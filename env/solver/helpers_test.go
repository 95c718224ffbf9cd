package solver_test

import (
	"fmt"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

func newGame(name string) env.Game { return must.Get(games.Parse(name)) }

func newSolver(game env.Game, progressOnly bool) *solver.Solver {
	return must.Get(solver.New(game, solver.Options{ProgressOnly: progressOnly}))
}

// klondikeOptions lists every mix of the options that change the rules.
func klondikeOptions() (names []string) {
	for _, draw := range []string{"1", "3"} {
		for _, passes := range []string{"1", "3", "unlimited"} {
			for _, runs := range []string{"one-or-all", "any"} {
				for _, back := range []string{"no", "yes"} {
					names = append(names, fmt.Sprintf("klondike:draw=%s,passes=%s,runs=%s,return=%s,max-steps=1000000", draw, passes, runs, back))
				}
			}
		}
	}
	return names
}

var metroOptions = []string{"metro", "metro:play=optional", "metro:northern=joined", "metro:play=optional,northern=joined"}

func dealt(game env.Game, number int) env.State {
	deal, state := game.Spec().NewDeal(), game.NewState()
	env.Train.Fill(deal, int64(number))
	if err := state.Reset(deal); err != nil {
		panic(err)
	}
	return state
}

func clone(game env.Game, state env.State) env.State {
	copied := game.NewState()
	copied.CopyFrom(state)
	return copied
}

func after(game env.Game, state env.State, action env.Action) env.State {
	next := clone(game, state)
	must.Get(next.Apply(action))
	return next
}

// checkActions fails unless the actions win from state.
func checkActions(t *testing.T, game env.Game, state env.State, actions []env.Action) {
	t.Helper()
	end := clone(game, state)
	for i, action := range actions {
		if _, err := end.Apply(action); err != nil {
			t.Fatalf("action %d of %v from %s: %v", i, actions, describe(state), err)
		}
	}
	if end.Status() != env.Won {
		t.Fatalf("the line from %s ends as %v", describe(state), end.Status())
	}
}

// checkMoves fails unless the hand moves win from state, in a game whose
// actions are single hand moves.
func checkMoves(t *testing.T, game env.Game, state env.State, moves []string) {
	t.Helper()
	end := clone(game, state)
next:
	for i, move := range moves {
		for _, action := range end.Legal(nil) {
			if string(end.AppendMoves(nil, action)) == move {
				must.Get(end.Apply(action))
				continue next
			}
		}
		t.Fatalf("move %d of %v from %s is not legal", i, moves, describe(state))
	}
	if end.Status() != env.Won {
		t.Fatalf("the line from %s ends as %v", describe(state), end.Status())
	}
}

func describe(state env.State) string {
	if state, ok := state.(*klondike.State); ok {
		var table klondike.Table
		state.Table(&table)
		return fmt.Sprintf("%+v", table)
	}
	return fmt.Sprintf("%x", must.Get(state.MarshalBinary()))
}
