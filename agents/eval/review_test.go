package eval_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/solver"
)

const reviewStates = 3000

func solvingConfig(t *testing.T, name string, episodes int) eval.Config {
	t.Helper()
	game, err := games.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	player, err := catalog.Parse(game, "random", func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return eval.Config{Game: game, Players: []agents.Player{player}, Deals: env.Train.Deals(0, episodes), SolveStates: reviewStates}
}

func runSolving(t *testing.T, config eval.Config) *eval.Report {
	t.Helper()
	result, err := eval.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return &result.Report
}

// verdictAfter replays the start of a game and solves it afresh.
func verdictAfter(t *testing.T, game env.Game, played *eval.Playthrough, steps int, progressOnly bool) solver.Verdict {
	t.Helper()
	deal, state := game.Spec().NewDeal(), game.NewState()
	env.Train.Fill(deal, played.Episode)
	s, err := solver.New(game, solver.Options{ProgressOnly: progressOnly})
	err = errors.Join(err, state.Reset(deal))
	for _, action := range played.Actions[:steps] {
		_, applyErr := state.Apply(action)
		err = errors.Join(err, applyErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s.Solve(state, solver.DefaultMaxStates).Verdict
}

func TestEachLossHasItsCause(t *testing.T) {
	causes := map[eval.Cause]int{}
	for _, name := range []string{"klondike-draw3", "klondike-draw3:actions=atomic,max-steps=30", "metro"} {
		config := solvingConfig(t, name, 40)
		config.Record = func(played *eval.Playthrough) error {
			loss := played.Loss
			if (loss == nil) != played.Won {
				t.Fatalf("%s, deal %d: won is %v, with loss %+v", name, played.Episode, played.Won, loss)
			} else if loss == nil {
				return nil
			}
			want := func(steps int, progressOnly bool, verdict solver.Verdict) {
				if got := verdictAfter(t, config.Game, played, steps, progressOnly); got != verdict {
					t.Errorf("%s: %+v, but after %d steps the game is %s", name, loss, steps, got)
				}
			}
			last := len(played.Actions)
			if loss.Fatal != nil {
				last = loss.Fatal.Step
				want(last+1, false, solver.Unwinnable)
			}
			switch causes[loss.Cause]++; loss.Cause {
			case eval.CauseDeal:
				want(0, false, solver.Unwinnable)
			case eval.CauseMistake, eval.CauseStepLimit:
				want(last, name == "klondike-draw3", solver.Winnable)
			case eval.CauseActionSet:
				want(last, false, solver.Winnable)
				want(last, true, solver.Unwinnable)
			}
			return nil
		}
		report := runSolving(t, config)
		score := report.Agents[0]
		if share := float64(score.Wins) / float64(report.Solver.Winnable); score.Review.ShareOfWinnable != share {
			t.Errorf("%s: share of winnable is %v, want %v", name, score.Review.ShareOfWinnable, share)
		}
	}
	if len(causes) != 5 {
		t.Errorf("want every cause among the games, got %v", causes)
	}
}

func TestSolvedShardsMerge(t *testing.T) {
	config := solvingConfig(t, "metro", 60)
	if merged, whole := mergedShards(t, config, 3), runSolving(t, config); !reflect.DeepEqual(&merged, whole) {
		t.Errorf("merged %+v, want %+v", merged, whole)
	}
}

func TestUnknownDealsWidenTheInterval(t *testing.T) {
	got := (&eval.Solvability{Winnable: 70, Unwinnable: 20, Unknown: 10}).Interval(0.95)
	// Wilson's bounds for 70 and for 80 in 100.
	if got[0] < 0.604 || got[0] > 0.605 || got[1] < 0.866 || got[1] > 0.867 {
		t.Errorf("got %v, want 0.6042 to 0.8666", got)
	}
}

func TestInterruptedSolveGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config := solvingConfig(t, "klondike", 10000)
	_, err := eval.Solve(ctx, eval.SolveConfig{Game: config.Game, Deals: config.Deals, MaxStates: 1 << 40, Record: func(s *eval.Solution) error {
		if cancel(); s.Verdict == solver.Unknown {
			t.Errorf("deal %d is unknown within an endless budget", s.Episode)
		}
		return nil
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want an interruption", err)
	}
}
