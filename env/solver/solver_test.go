package solver_test

import (
	"encoding/csv"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

// The verdicts in testdata come from other solvers: see its README.
func TestReferenceVerdicts(t *testing.T) {
	for _, c := range []struct{ game, file, column string }{
		{"klondike-draw3:actions=atomic,max-steps=1000000", "klondike-draw3.csv", "verdict"},
		{"klondike-draw1:actions=atomic,max-steps=1000000", "klondike-draw1.csv", "verdict"},
		{"klondike:runs=any,actions=atomic", "klondike-any-runs.csv", "verdict"},
		{"metro", "metro.csv", "forced"},
		{"metro:play=optional", "metro.csv", "optional"},
	} {
		t.Run(c.game, func(t *testing.T) {
			text := must.Get(os.ReadFile("testdata/" + c.file))
			rows := must.Get(csv.NewReader(strings.NewReader(string(text))).ReadAll())
			game := newGame(c.game)
			s, state := newSolver(game, false), game.NewState()
			for i, row := range rows[1:] {
				if err := state.Reset(must.Get(game.Spec().ParseDeal(row[0]))); err != nil {
					t.Fatal(err)
				}
				got, want := s.Solve(state, solver.DefaultMaxStates), row[slices.Index(rows[0], c.column)]
				if string(got.Verdict) != want {
					t.Errorf("deal %d: got %+v, want %s", i, got, want)
				}
				if got.Verdict == solver.Winnable {
					checkMoves(t, game, state, s.Moves())
				}
			}
		})
	}
}

var presets = []string{"klondike", "klondike-draw1", "klondike-draw3", "klondike:draw=3,passes=3", "metro", "metro:play=optional"}

func TestAskingAfterEachActionWins(t *testing.T) {
	for _, name := range presets {
		game := newGame(name)
		s, wins := newSolver(game, true), 0
		for number := range 30 {
			state := dealt(game, number)
			if s.Solve(state, 2000).Verdict != solver.Winnable {
				continue
			}
			checkActions(t, game, state, s.Actions(nil))
			for state.Status() == env.Playing {
				got := s.SolveLater(state, solver.DefaultMaxStates)
				line := s.Actions(nil)
				if len(line) == 0 {
					t.Fatalf("%s, deal %d: %+v on a winning line", name, number, got)
				}
				must.Get(state.Apply(line[0]))
			}
			if wins++; state.Status() != env.Won {
				t.Errorf("%s, deal %d: ended as %v", name, number, state.Status())
			}
		}
		if wins == 0 {
			t.Errorf("%s: no deal was won", name)
		}
	}
}

func TestSolveLaterAgreesWithSolveAndSavesWork(t *testing.T) {
	for _, name := range slices.Concat(presets, []string{"klondike-draw3:actions=atomic"}) {
		game := newGame(name)
		fresh, keeping := newSolver(game, false), newSolver(game, false)
		rng := env.NewRand(1)
		var apart, together int64
		for number := range 6 {
			// No Reset: a new deal must not inherit the last one's table.
			state := dealt(game, number)
			keeping.SolveLater(state, 10)
			for step := 0; step < 40 && state.Status() == env.Playing; step++ {
				legal := state.Legal(nil)
				for _, action := range legal {
					next := after(game, state, action)
					want, got := fresh.Solve(next, 500), keeping.SolveLater(next, 500)
					if want.Verdict != got.Verdict && want.Verdict != solver.Unknown && got.Verdict != solver.Unknown {
						t.Fatalf("%s: got %v, but afresh %v, for %s", name, got, want, describe(next))
					}
					if line := keeping.Actions(nil); len(line) > 0 {
						checkActions(t, game, next, line)
					}
					apart, together = apart+want.States, together+got.States
				}
				must.Get(state.Apply(legal[rng.IntN(len(legal))]))
			}
		}
		if together >= apart {
			t.Errorf("%s: %d states together, %d apart", name, together, apart)
		}
	}
}

func TestBudgetAndRepeatability(t *testing.T) {
	for _, name := range presets {
		game := newGame(name)
		used := newSolver(game, false)
		for number := range 20 {
			state := dealt(game, number)
			for _, budget := range []int64{0, 5, 3000} {
				got, want := used.Solve(state, budget), newSolver(game, false).Solve(state, budget)
				if got != want || got.States > budget || got.Verdict == solver.Unknown && (got.States != budget || used.Moves() != nil) {
					t.Errorf("%s, deal %d, budget %d: got %+v, and from a new solver %+v", name, number, budget, got, want)
				}
			}
		}
	}
}

func TestSearchDoesNotAllocate(t *testing.T) {
	for _, name := range presets {
		game := newGame(name)
		s := newSolver(game, true)
		states := []env.State{dealt(game, 0), dealt(game, 1), dealt(game, 2), dealt(game, 3)}
		var line []env.Action
		if n := testing.AllocsPerRun(3, func() {
			for _, state := range states {
				s.Solve(state, 2000)
				line = s.Actions(line[:0])
			}
		}); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, name := range presets {
		b.Run(name, func(b *testing.B) {
			game := newGame(name)
			s, states := newSolver(game, true), make([]env.State, 1000)
			for i := range states {
				states[i] = dealt(game, i)
			}
			var visited, decided int64
			for i := 0; b.Loop(); i++ {
				result := s.Solve(states[i%len(states)], 1000)
				if visited += result.States; result.Verdict != solver.Unknown {
					decided++
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(visited), "ns/state")
			b.ReportMetric(float64(decided)/float64(b.N), "decided")
		})
	}
}
