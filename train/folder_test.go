//go:build torch

package train

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train/runs"
)

var metro = must.Get(games.Parse("metro"))

// stoppedAfter returns a context that ends once a run has passed some steps.
func stoppedAfter(t *testing.T, steps int64, options *Options) context.Context {
	ctx, stop := context.WithCancel(t.Context())
	options.Progress = func(s Status) {
		if s.Steps >= steps {
			stop()
		}
	}
	return ctx
}

func TestReleasedRunsResume(t *testing.T) {
	for _, stored := range []string{"testdata/run-v1", "testdata/run-v2"} {
		dir, config := t.TempDir(), DefaultPPO()
		must.Get(0, os.CopyFS(dir, os.DirFS(stored)))
		options := Options{Out: dir, Resume: true}
		record := must.Get(Call{Algorithm: "ppo"}.Apply(&config, options))
		game := must.Get(games.FromID(record.Game))
		saved, before := must.Get(readCheckpoint(filepath.Join(dir, runs.CheckpointFile))), must.Get(runs.ReadMetrics(dir))[runs.WinRate]
		config.Time, config.Steps = 0, saved.Steps+3000

		other := config
		other.Clip = 0.3
		if _, err := PPO(background, game, other, options); !errors.Is(err, env.ErrMismatch) || !strings.Contains(err.Error(), "`clip` 0.2, not 0.3") {
			t.Errorf("%s with another setting gave %v", stored, err)
		}
		var first Status
		options.Progress = func(s Status) {
			if first.Steps == 0 {
				first = s
				if weights := must.Get(policy.Load(filepath.Join(dir, runs.PolicyFile))).Weights; !slices.Equal(weights, saved.tensors["weights"].Data) {
					t.Errorf("%s did not start from its checkpoint's weights", stored)
				}
			}
		}
		status := must.Get(PPO(background, game, config, options))
		after := must.Get(runs.ReadMetrics(dir))[runs.WinRate]
		if first.Steps != saved.Steps || status.Steps < config.Steps || len(after) <= len(before) || !slices.Equal(after[:len(before)], before) {
			t.Errorf("%s went from step %d to %d, and its win rates from %v to %v", stored, first.Steps, status.Steps, before, after)
		}
		must.Get(PPO(background, game, config, options))
	}
}

func TestAForcedRunReplacesTheOldOneAtItsEnd(t *testing.T) {
	dir, whole, config := t.TempDir(), t.TempDir(), brief()
	must.Get(PPO(background, metro, config, Options{Out: dir}))
	old := readFile(dir, runs.PolicyFile)
	config.Seed = 1
	must.Get(PPO(background, metro, config, Options{Out: whole}))

	options := Options{Out: dir, Force: true}
	if _, err := PPO(stoppedAfter(t, 9000, &options), metro, config, options); !errors.Is(err, context.Canceled) || !bytes.Equal(old, readFile(dir, runs.PolicyFile)) {
		t.Fatalf("got %v, or the old policy is gone", err)
	}
	config, options = DefaultPPO(), Options{Out: dir, Resume: true}
	must.Get(Call{}.Apply(&config, options))
	options.Progress = func(s Status) {
		if s.Steps < 9000 {
			t.Errorf("it went back to step %d", s.Steps)
		}
	}
	must.Get(PPO(background, metro, config, options))
	sameRuns(t, dir, whole)
}

// scripted is a model that plays as a different agent after each batch.
type scripted struct {
	players []agents.Player
	batch   int
}

func (*scripted) Start(Setup) error                       { return nil }
func (s *scripted) Player() (agents.Player, error)        { return s.players[s.batch], nil }
func (*scripted) State() (map[string]Tensor, error)       { return map[string]Tensor{}, nil }
func (*scripted) SetState(map[string]Tensor) error        { return nil }
func (s *scripted) EncodePolicy(t string) ([]byte, error) { return []byte(t), nil }

func (s *scripted) algorithm(settings Settings) Algorithm {
	c := settings.common()
	c.Steps, c.EvalEvery = int64(len(s.players)-1), 1
	return Algorithm{Name: "scripted", Settings: settings, Model: s, Batch: func(_ context.Context, run *Run) (int64, error) {
		s.batch = int(run.Status().Batches) + 1
		return 1, nil
	}}
}

func TestTheBestPolicyIsTheLastUnlessAnotherIsClearlyBetter(t *testing.T) {
	heuristic := must.Get(agents.Heuristic(metro))
	for _, c := range []struct {
		last     agents.Player
		wantStep int64
	}{{agents.WithEpsilon(heuristic, 0.04), 2}, {agents.Random(), 1}} {
		config, model, options := DefaultConfig(), &scripted{players: []agents.Player{agents.Random(), heuristic, c.last}}, Options{Out: t.TempDir()}
		_, _ = Train(stoppedAfter(t, 1, &options), metro, model.algorithm(&config), options)
		peak := readFile(options.Out, runs.PolicyFile)
		status := must.Get(Train(background, metro, model.algorithm(&config), Options{Out: options.Out, Resume: true}))
		want := [][]byte{1: peak, 2: readFile(options.Out, runs.PolicyFile)}[c.wantStep]
		if status.Best.Step != c.wantStep || !bytes.Equal(readFile(options.Out, runs.BestFile), want) || !bytes.Equal(readFile(options.Out, runs.PeakFile), peak) {
			t.Errorf("after %s the best is %+v, want that of step %d", c.last.Name, status.Best, c.wantStep)
		}
	}
}

type laterConfig struct {
	Config
	Width int    `json:"width" help:"a setting that is new"`
	Notes string `json:"notes" help:"a file of the user's"`
}

func TestANewSettingDoesNotStopAResume(t *testing.T) {
	config, model, options := DefaultConfig(), &scripted{players: slices.Repeat([]agents.Player{agents.Random()}, 3)}, Options{Out: t.TempDir()}
	_, _ = Train(stoppedAfter(t, 1, &options), metro, model.algorithm(&config), options)
	later := laterConfig{Config: DefaultConfig(), Width: 3, Notes: "/home/me/notes.txt"}
	options = Options{Out: options.Out, Resume: true}
	must.Get(Train(background, metro, model.algorithm(&later), options))
	if training := string(readFile(options.Out, runs.PolicyFile)); !strings.Contains(training, `"width":3`) || strings.Contains(training, "/home") {
		t.Errorf("want the new setting and no path, got %s", training)
	}
	later.Width = 4
	if _, err := Train(background, metro, model.algorithm(&later), options); !errors.Is(err, env.ErrMismatch) {
		t.Errorf("once it is recorded, changing it gave %v", err)
	}
}

func TestAProgramsFlagsRecallARunInAnyOrder(t *testing.T) {
	first, second, config := t.TempDir(), t.TempDir(), brief()
	config.Steps, config.Seed = 1, 5
	must.Get(PPO(background, metro, config, Options{Out: first}))
	config.Steps, config.Seed = 2, 6
	must.Get(PPO(background, metro, config, Options{Out: second}))
	for line, want := range map[string][2]int64{
		"": {0, 0}, "-resume": {1, 5}, "-resume -out SECOND": {2, 6}, "-steps 9 -out SECOND -resume": {9, 6},
		"-resume -out NEW": {0, 0}, "-seed 7 -config SECOND -out NEW": {2, 7},
	} {
		config, options, flags := DefaultPPO(), Options{Out: first}, flag.NewFlagSet("", flag.ContinueOnError)
		AddFlags(flags, &config, &options)
		must.Get(0, flags.Parse(strings.Fields(strings.NewReplacer("SECOND", second, "NEW", t.TempDir()).Replace(line))))
		if got := [2]int64{config.Steps, config.Seed}; got != want || (config.Hidden == nil) != (want[0] == 0) {
			t.Errorf("%q gives the steps and seed %v and the layers %v, want %v", line, got, config.Hidden, want)
		}
	}
}
