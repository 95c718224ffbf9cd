package solver_test

import (
	"sync"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

func TestSharedMemoryChangesNoResult(t *testing.T) {
	// These deals are hard enough to need the shared arrays within this budget.
	const budget = 150_000
	game, memory := newGame("klondike-draw3"), solver.NewMemory()
	var solvers sync.WaitGroup
	for _, numbers := range [][]int64{{8698, 0, 4965}, {4820, 1, 7333}} {
		solvers.Go(func() {
			sharing, alone := must.Get(solver.New(game, solver.Options{Memory: memory})), newSolver(game, false)
			deal, state := game.Spec().NewDeal(), game.NewState()
			for _, number := range numbers {
				env.Test.Fill(deal, number)
				must.Get(0, state.Reset(deal))
				got := sharing.Solve(state, budget)
				sharing.Release()
				if want := alone.Solve(state, budget); got != want || number > 1 && got.States < budget {
					t.Errorf("deal %d: got %+v, want %+v", number, got, want)
				}
			}
		})
	}
	solvers.Wait()
}
