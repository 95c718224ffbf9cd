package games_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/envtest"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

// eachListing plays random lines, and visits every position on the way. It then lists that position again.
func eachListing(game env.Game, deals int64, positions int, visit func(env.State, env.View, env.Lister)) {
	state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
	lister, rng := must.Get(env.FindAfterstates(game)).NewLister(), env.NewRand(1)
	for number := range deals {
		env.Train.Fill(deal, number)
		must.Get(0, state.Reset(deal))
		for state.Status() == env.Playing {
			state.ViewInto(view)
			visit(state, view, lister)
			takeLine(state, lister, rng.IntN(lister.List(view, positions)))
		}
	}
}

func takeLine(state env.State, lister env.Lister, line int) {
	for _, action := range lister.Actions(nil, line) {
		must.Get(state.Apply(action))
	}
}

func TestTheLinesOfOtherRulesConform(t *testing.T) {
	for _, name := range []string{
		"vegas-draw1", "vegas-draw3", "klondike-draw3:reward=cards", "klondike-draw1:reward=cards", "klondike-draw3:runs=one-or-all",
		"klondike:passes=unlimited,reward=cards", "klondike:passes=2", "klondike:draw=3", "metro:play=optional,reward=cards",
	} {
		if err := envtest.Check(parse(t, name), 8); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Stored networks depend on every row.
func TestTheInputsOfAfterstatesNeverChange(t *testing.T) {
	for name, want := range map[string]string{
		"klondike-draw1": "74c415efcd5e75b2", "klondike-draw3": "5be4790eb7145426", "klondike-draw3:passes=3": "ab59ec5e00661259",
		"klondike": "831faaf46076db4d", "vegas-draw1": "34b5e9ccc2990bf7", "vegas-draw3": "37a045313d3d9d8d",
		"metro": "dd005aa46c7b7424", "metro:play=optional": "50cf63882e51f5bc",
	} {
		game, hash := parse(t, name), sha256.New()
		afterstates := must.Get(env.FindAfterstates(game))
		end, inputs := afterstates.NewAfterstate(), afterstates.NewInputs()
		eachListing(game, 30, 100, func(_ env.State, view env.View, lister env.Lister) {
			for i := range lister.List(view, 100) {
				if lister.End(end, i); !end.Final() {
					end.Inputs(inputs)
					_, _ = fmt.Fprint(hash, inputs)
				}
			}
		})
		if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

// A lister drops most lines, and must keep one that wins wherever the exact solver can.
func TestSomeLineKeepsEveryWin(t *testing.T) {
	for _, c := range []struct {
		name  string
		deals int64
		// A rule that is not sure may lose so many in a thousand.
		missable int
	}{
		{"klondike-draw1", 60, 0}, {"klondike-draw3", 100, 0}, {"metro", 30, 0}, {"metro:play=optional", 15, 0},
		{"klondike-draw3:passes=3", 120, 0}, {"klondike:draw=3,passes=3", 120, 0}, {"klondike-draw3:runs=one-or-all", 40, 0},
		// In the last pass of draw 1, a card is turned before the next draw.
		{"klondike", 400, 30},
	} {
		game, winnable, missed := parse(t, c.name), 0, 0
		exact, after := must.Get(solver.New(game, solver.Options{ProgressOnly: true})), game.NewState()
		end := must.Get(env.FindAfterstates(game)).NewAfterstate()
		eachListing(game, c.deals, 100, func(state env.State, view env.View, lister env.Lister) {
			if exact.Solve(state, 2000).Verdict != solver.Winnable {
				return
			}
			winnable++
			for i := range lister.List(view, env.MaxPositions) {
				after.CopyFrom(state)
				takeLine(after, lister, i)
				lister.End(end, i)
				_, most := end.Bounds()
				if after.Status() == env.Won || most > 0 && exact.SolveLater(after, 20_000).Verdict != solver.Unwinnable {
					return
				}
			}
			missed++
		})
		if winnable < 150 || 1000*missed > c.missable*winnable {
			t.Errorf("%s: of %d winnable positions, %d have no winning line", c.name, winnable, missed)
		}
	}
}
