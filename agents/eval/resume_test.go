package eval_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

// model is a player with no digest. It takes the first legal action, and the last where isOdd holds.
func model(asked *atomic.Int64, isOdd func(env.View) bool) agents.Player {
	return agents.Shared("model", agents.Func(func(view env.View, _ *env.Rand, d *agents.Decision) error {
		asked.Add(1)
		if d.Action = d.Legal[0]; isOdd(view) {
			d.Action = d.Legal[len(d.Legal)-1]
		}
		return nil
	}))
}

func never(env.View) bool { return false }

// stopAfter runs an evaluation until it has finished about that many games and deals.
func stopAfter(t *testing.T, games int, config eval.Config, outputs eval.Outputs) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config.Progress = func(n int) {
		if games -= n; games <= 0 {
			cancel()
		}
	}
	if _, err := eval.RunAndSave(ctx, config, outputs); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
}

func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

func TestAStoppedEvaluationEndsAsAnUnbrokenOne(t *testing.T) {
	var asked atomic.Int64
	config := metroConfig(t, 300)
	config.Players = []agents.Player{agents.Random(), model(&asked, never), agents.Random()}
	config.Repeats, config.Agreement, config.SolveStates = 2, true, 50
	whole := t.TempDir()
	must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: whole, Trace: filepath.Join(whole, "trace")}))
	unbroken := asked.Swap(0)

	dir := t.TempDir()
	outputs := eval.Outputs{Out: dir, Trace: filepath.Join(dir, "trace")}
	stopAfter(t, 100, config, outputs)
	_, err := eval.RunAndSave(t.Context(), config, outputs)
	wantError(t, err, env.ErrExists, "unfinished")
	outputs.Resume = true
	stopAfter(t, 500, config, outputs)
	stopAfter(t, 1600, config, outputs)
	asked.Store(0)
	must.Get(eval.RunAndSave(t.Context(), config, outputs))
	if asked.Load() > unbroken/2 {
		t.Errorf("the last run asked %d questions, and an unbroken one %d", asked.Load(), unbroken)
	}
	for _, entry := range must.Get(os.ReadDir(dir)) {
		if !slices.Equal(must.Get(os.ReadFile(filepath.Join(dir, entry.Name()))), must.Get(os.ReadFile(filepath.Join(whole, entry.Name())))) {
			t.Errorf("%s is not the unbroken run's", entry.Name())
		}
	}
	if finished := must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dir, Resume: true})); !reflect.DeepEqual(
		slices.Collect(finished.Differing()), slices.Collect(mustRun(t, config).Differing())) {
		t.Error("the finished evaluation forgot who won which deal")
	}
}

func TestAChangeThatTheTrialGamesMissIsFoundInTheStoredOnes(t *testing.T) {
	var asked atomic.Int64
	config := metroConfig(t, 3000)
	seen := func(view env.View) string {
		cells := make([]byte, config.Game.Spec().ObservationSize())
		view.Encode(cells)
		return string(cells)
	}
	// The change is at one position of the first stored game.
	var position string
	finder := model(&asked, func(view env.View) bool {
		if position == "" && len(view.Legal(nil)) > 1 {
			position = seen(view)
		}
		return false
	})
	must.Get(agents.NewRunner(config.Game, finder.New(), 0).Play(t.Context(), config.Deals, 0))

	stopped, finished := t.TempDir(), t.TempDir()
	config.Players, config.Workers = []agents.Player{model(&asked, never)}, 1
	stopAfter(t, 10, config, eval.Outputs{Out: stopped})
	must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: finished}))
	config.Players[0] = model(&asked, func(view env.View) bool { return seen(view) == position })
	for _, dir := range []string{stopped, finished} {
		_, err := eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dir, Resume: true})
		wantError(t, err, env.ErrMismatch, "now plays the stored episode 3 otherwise")
	}
}

func TestAnAgentThatPlaysByChanceNeedsAVersionToGoOn(t *testing.T) {
	var asked atomic.Int64
	config, dir, notes := metroConfig(t, 20), t.TempDir(), ""
	config.Players = []agents.Player{model(&asked, func(env.View) bool { return rand.IntN(2) == 0 })}
	must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dir, Note: func(note string) { notes += note }}))
	if !strings.Contains(notes, "cannot be resumed") {
		t.Errorf("the notes are %q", notes)
	}
	_, err := eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dir, Resume: true})
	wantError(t, err, env.ErrMismatch, "give it a version")
	config.Shards = 2
	_, err = eval.RunAndSave(t.Context(), config, eval.Outputs{Out: t.TempDir()})
	wantError(t, err, env.ErrBadInput, "give it a version")

	config.Players[0].Digest = "the first"
	if merged := mergedShards(t, config, 2); merged.Episodes != 20 {
		t.Errorf("got %+v", merged)
	}
}

func TestADealsCopiesCountAsRepeats(t *testing.T) {
	config := metroConfig(t, 60)
	config.Players[0] = must.Get(agents.Heuristic(config.Game))
	var list []env.Deal
	for i := range 600 {
		list = append(list, config.Game.Spec().NewDeal())
		config.Deals.Fill(list[i], i%60)
	}
	listed := config
	listed.Deals, config.Repeats = env.ListDeals(list), 10
	want := mustRun(t, config)
	for _, got := range []eval.Report{mustRun(t, listed).Report, mergedShards(t, listed, 7)} {
		if !reflect.DeepEqual(got.Pairs, want.Pairs) || !reflect.DeepEqual(got.Agents, want.Agents) {
			t.Errorf("the list gives %+v, and repeats %+v", got, want.Report)
		}
	}
}

func TestAStoppedSolveEndsAsAnUnbrokenOne(t *testing.T) {
	config := eval.SolveConfig{Game: metroConfig(t, 1).Game, Deals: env.Test.Deals(0, 200), MaxStates: 500}
	whole, resumed := filepath.Join(t.TempDir(), "v"), filepath.Join(t.TempDir(), "v")
	want := must.Get(eval.SolveAndSave(t.Context(), config, eval.Outputs{Out: whole}))
	stopping := config
	stopping.Record = func(*eval.Solution) error { return context.Canceled }
	_, err := eval.SolveAndSave(t.Context(), stopping, eval.Outputs{Out: resumed})
	wantError(t, err, context.Canceled, "")
	_, err = eval.SolveAndSave(t.Context(), config, eval.Outputs{Out: resumed})
	wantError(t, err, env.ErrExists, "unfinished")
	for range 2 {
		got := must.Get(eval.SolveAndSave(t.Context(), config, eval.Outputs{Out: resumed, Resume: true}))
		if *got != *want || !slices.Equal(must.Get(os.ReadFile(resumed)), must.Get(os.ReadFile(whole))) {
			t.Errorf("got %+v, want %+v and the same file", got, want)
		}
	}
	config.MaxStates++
	_, err = eval.SolveAndSave(t.Context(), config, eval.Outputs{Out: resumed, Resume: true})
	wantError(t, err, env.ErrMismatch, "`max-states` 500, not 501")
}

func TestVerdictsOfEveryReleaseJoin(t *testing.T) {
	config := eval.SolveConfig{Game: metroConfig(t, 1).Game, Deals: env.Test.Deals(0, 3), MaxStates: 5000, Shard: 2, Shards: 3}
	last := filepath.Join(t.TempDir(), "last")
	must.Get(eval.SolveAndSave(t.Context(), config, eval.Outputs{Out: last}))
	total := must.Get(eval.MergeSolutions(t.Context(), []string{"testdata/verdicts-v1.jsonl", "testdata/verdicts-with-game.jsonl", last}, eval.Outputs{}))
	if total.Deals() != 3 {
		t.Errorf("got %+v", total)
	}
}
