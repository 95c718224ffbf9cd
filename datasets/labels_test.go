package datasets

import (
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

func solvedConfig(game string, episodes int) Config {
	config := configOf(game, episodes)
	config.Player, config.SolveStates = must.Get(agents.Heuristic(config.Game)), DefaultSolveStates
	return config
}

func TestLabelsAreThoseOfSeparateSolvers(t *testing.T) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		config := solvedConfig(name, 50)
		spec, state, after := config.Game.Spec(), config.Game.NewState(), config.Game.NewState()
		fresh := must.Get(solver.New(config.Game, solver.Options{}))
		counts := map[Label]int{}
		for position, err := range must.Get(Open(exported(t, config))).Replay(config.Game) {
			check(t, err)
			step := position.Step
			if step.Number == 0 {
				check(t, state.Reset(must.Get(spec.ParseDeal(position.Episode.Deal))))
			}
			for i, action := range step.Legal {
				after.CopyFrom(state)
				must.Get(after.Apply(action))
				got, want := step.WinnableAfter[i], labelOf[fresh.Solve(after, 20_000).Verdict]
				if got != want && got != Unknown && want != Unknown {
					t.Fatalf("%s: episode %d, step %d, action %d has the label %d, want %d", name, step.Episode, step.Number, action, got, want)
				}
				counts[got]++
			}
			if position.Episode.Won && step.WinnableAfter[slices.Index(step.Legal, step.Action)] != Winnable {
				t.Fatalf("%s: episode %d was won, but not so labelled at step %d", name, step.Episode, step.Number)
			}
			must.Get(state.Apply(step.Action))
		}
		t.Log(name, counts)
		if counts[Winnable] == 0 || counts[Unwinnable] == 0 || 99*counts[Unknown] > counts[Winnable]+counts[Unwinnable] {
			t.Errorf("%s: the labels number %v", name, counts)
		}
	}
}

func TestVerifyChecksTheLabels(t *testing.T) {
	dir := exported(t, solvedConfig("metro", 2))
	check(t, verified(t, dir))
	rewriteStep(t, dir, 5, func(s *Step) { s.WinnableAfter[0] ^= 1 })
	wantBadInput(t, verified(t, dir), "step 5: winnable_after")
}
