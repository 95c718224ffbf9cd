//go:build torch

package autograd_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/examples/ladders"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/autograd"
	"github.com/patience-rl/patience/train/runs"
)

var metro = must.Get(games.Parse("metro:observation=planes"))

// mlp is written as a new user would: it drops nothing, and has dropout and running statistics.
type mlp struct {
	hidden, logits, value *nn.Linear
	norm                  *nn.BatchNorm
	// spoil, if set, changes what Forward returns.
	spoil func(hidden, logits, values *ts.Tensor) (*ts.Tensor, *ts.Tensor)
}

func (m *mlp) Forward(observations, _ *ts.Tensor, train bool) (logits, values *ts.Tensor) {
	hidden := m.norm.ForwardT(m.hidden.Forward(observations.MustFlatten(1, -1, false)), train)
	hidden = ts.MustDropout(hidden.MustRelu(false), 0.05, train)
	logits, values = m.logits.Forward(hidden), m.value.Forward(hidden)
	if m.spoil != nil {
		return m.spoil(hidden, logits, values)
	}
	return logits, values
}

func newMLP(game env.Game, width int64, spoil func(hidden, logits, values *ts.Tensor) (*ts.Tensor, *ts.Tensor)) (*autograd.Model, error) {
	return newMLPWith(autograd.Options{}, game, width, spoil)
}

func newMLPWith(options autograd.Options, game env.Game, width int64, spoil func(hidden, logits, values *ts.Tensor) (*ts.Tensor, *ts.Tensor)) (*autograd.Model, error) {
	spec := game.Spec()
	return autograd.New(game, func(path *nn.Path) autograd.Module {
		return &mlp{
			hidden: nn.NewLinear(path.Sub("hidden"), int64(spec.ObservationSize()), width, nn.DefaultLinearConfig()),
			norm:   nn.BatchNorm1D(path.Sub("norm"), width, nn.DefaultBatchNormConfig()),
			logits: nn.NewLinear(path.Sub("logits"), width, int64(spec.MaskSize()), nn.DefaultLinearConfig()),
			value:  nn.NewLinear(path.Sub("value"), width, 1, nn.DefaultLinearConfig()),
			spoil:  spoil,
		}
	}, options)
}

func brief(model *autograd.Model) train.PPOConfig {
	c := train.DefaultPPO()
	c.Model, c.Steps, c.Games, c.Minibatches, c.EvalEpisodes, c.CheckpointEvery = model, 8000, 32, 2, 20, 3000
	return c
}

func fileOf(dir, name string) []byte { return must.Get(os.ReadFile(filepath.Join(dir, name))) }

// keepCollecting forces collections until the test ends.
func keepCollecting(t *testing.T) {
	go func() {
		for t.Context().Err() == nil {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
	}()
}

func TestARunResumesExactlyAmidCollections(t *testing.T) {
	whole, broken := t.TempDir(), t.TempDir()
	must.Get(train.PPO(t.Context(), metro, brief(must.Get(newMLP(metro, 16, nil))), train.Options{Out: whole, Workers: 1}))
	keepCollecting(t)
	attempts := 0
	for err := context.Canceled; errors.Is(err, context.Canceled); attempts++ {
		ctx, stop := context.WithCancel(t.Context())
		calls := 0
		_, err = train.PPO(ctx, metro, brief(must.Get(newMLP(metro, 16, nil))), train.Options{Out: broken, Resume: true, Workers: 4, Progress: func(train.Status) {
			if calls++; calls == 3 {
				stop()
			}
		}})
		stop()
	}
	if attempts < 2 || !bytes.Equal(fileOf(whole, runs.PolicyFile), fileOf(broken, runs.PolicyFile)) {
		t.Errorf("after %d attempts, the policy differs from the unbroken run's", attempts)
	}
}

func gamesOf(t *testing.T, game env.Game, player agents.Player, workers int) (played []*eval.Playthrough) {
	must.Get(eval.Run(t.Context(), eval.Config{
		Game: game, Players: []agents.Player{player}, Deals: env.Test.Deals(0, 150), Workers: workers,
		Record: func(p *eval.Playthrough) error { played = append(played, p); return nil },
	}))
	return played
}

func TestGamesDoNotDependOnTheWorkers(t *testing.T) {
	keepCollecting(t)
	player := agents.WithEpsilon(must.Get(must.Get(newMLP(metro, 16, nil)).Sampler(0.05)), 0.1)
	want := gamesOf(t, metro, player, 1)
	for _, workers := range []int{2, 7} {
		if !reflect.DeepEqual(gamesOf(t, metro, player, workers), want) {
			t.Errorf("%d workers play other games than one", workers)
		}
	}
	// Verifying compares every probability, to its last bit.
	dir := t.TempDir()
	must.Get(datasets.Export(t.Context(), dir, datasets.Config{Game: metro, Player: player, Deals: env.Test.Deals(0, 150), Workers: 3}))
	must.Get(0, must.Get(datasets.Open(dir)).Verify(t.Context(), metro, datasets.VerifyOptions{Player: &player, Workers: 1}))
}

func TestAModelReadsItsOwnEncodingAndGuidesTheSearch(t *testing.T) {
	rows, cells := must.Get(games.Parse("metro:observation=moves")), must.Get(games.Parse("metro"))
	model := must.Get(newMLP(rows, 16, nil))
	alone := must.Get(model.Player())
	planner := must.Get(catalog.Search(cells, must.Get(model.Policy()), "samples=2,playout=1"))
	actions := func(game env.Game, player agents.Player, workers int) (all [][]env.Action) {
		must.Get(eval.Run(t.Context(), eval.Config{
			Game: game, Players: []agents.Player{player}, Deals: env.Test.Deals(0, 6), Workers: workers,
			Record: func(p *eval.Playthrough) error { all = append(all, slices.Clone(p.Actions)); return nil },
		}))
		return all
	}
	own, planned := actions(rows, alone, 1), actions(cells, planner, 1)
	if !reflect.DeepEqual(own, actions(cells, alone, 2)) {
		t.Error("it plays otherwise in a game with another observation")
	}
	if reflect.DeepEqual(planned, own) || !reflect.DeepEqual(planned, actions(cells, planner, 2)) {
		t.Error("the search plays as the model alone does, or depends on the workers")
	}
}

func TestCloningTeachesAModelThatCanBeLoaded(t *testing.T) {
	game, config, dir := ladders.Game{}, train.DefaultBC(), t.TempDir()
	last := agents.Shared("last", agents.Func(func(_ env.View, _ *env.Rand, d *agents.Decision) error {
		d.Action = d.Legal[len(d.Legal)-1]
		return nil
	}))
	config.Model, config.Data, config.EvalEpisodes, config.LearningRate = must.Get(newMLP(game, 16, nil)), t.TempDir(), 10, 0.03
	must.Get(datasets.Export(t.Context(), config.Data, datasets.Config{Game: game, Player: last, Deals: env.Train.Deals(0, 2000)}))
	must.Get(train.BC(t.Context(), game, config, train.Options{Out: dir}))

	loaded := must.Get(newMLP(game, 16, nil))
	must.Get(0, loaded.Load(filepath.Join(dir, runs.PolicyFile)))
	want := gamesOf(t, game, last, 0)
	for i, got := range gamesOf(t, game, must.Get(loaded.Player()), 0) {
		if !slices.Equal(got.Actions, want[i].Actions) {
			t.Fatalf("deal %d: it plays %v, and its teacher %v", i, got.Actions, want[i].Actions)
		}
	}
}

func TestARunUsesTheModelsGPU(t *testing.T) {
	model, err := newMLPWith(autograd.Options{Device: "cuda"}, metro, 16, nil)
	if !gotch.CUDA.IsAvailable() {
		if err == nil || !strings.Contains(err.Error(), "finds no GPU") {
			t.Errorf("without a GPU, got %v", err)
		}
		return
	}
	keepCollecting(t)
	dir := t.TempDir()
	must.Get(train.PPO(t.Context(), metro, brief(must.Get(model, err)), train.Options{Out: dir}))
	if record := must.Get(runs.ReadRecord(dir)); record.Repeatable || !bytes.Contains(record.Settings, []byte(`"cuda"`)) {
		t.Errorf("the run is repeatable: %v, with the settings %s", record.Repeatable, record.Settings)
	}
	onCPU := must.Get(newMLP(metro, 16, nil))
	must.Get(0, onCPU.Load(filepath.Join(dir, runs.PolicyFile)))
	// Their digests differ, as a GPU takes larger batches.
	alike := func(a, b *eval.Playthrough) bool { return slices.Equal(a.Actions, b.Actions) }
	if !slices.EqualFunc(gamesOf(t, metro, must.Get(model.Player()), 4), gamesOf(t, metro, must.Get(onCPU.Player()), 1), alike) {
		t.Error("its weights play other games on the CPU")
	}
}

var update = flag.Bool("update", false, "write testdata's model again")

func TestFormatVersion1(t *testing.T) {
	const path = "testdata/model-v1.safetensors"
	if *update {
		must.Get(0, os.WriteFile(path, must.Get(must.Get(newMLP(ladders.Game{}, 4, nil)).EncodePolicy("")), 0o666))
	}
	model := must.Get(newMLP(ladders.Game{}, 4, nil))
	must.Get(0, model.Start(train.Setup{Game: ladders.Game{}, Seed: 9, Device: "cpu", Init: path}))
	if !bytes.Equal(must.Get(model.EncodePolicy("")), fileOf(".", path)) {
		t.Error("the weights that were loaded are not the file's")
	}
}

func TestAFaultyModelIsNamed(t *testing.T) {
	for words, spoil := range map[string]func(hidden, logits, values *ts.Tensor) (*ts.Tensor, *ts.Tensor){
		"logits of shape [61 16], want [61 5]": func(h, _, v *ts.Tensor) (*ts.Tensor, *ts.Tensor) { return h, v },
		"values of shape [], want [61]":        func(_, l, _ *ts.Tensor) (*ts.Tensor, *ts.Tensor) { return l, nil },
		"a logit of NaN": func(_, l, v *ts.Tensor) (*ts.Tensor, *ts.Tensor) {
			return l.MustMulScalar(ts.FloatScalar(math.NaN()), false), v
		},
		"cannot be multiplied":           func(h, l, v *ts.Tensor) (*ts.Tensor, *ts.Tensor) { return l.MustMatmul(h, false), v },
		"panic: out of ideas":            func(_, _, _ *ts.Tensor) (*ts.Tensor, *ts.Tensor) { panic("out of ideas") },
		"does not depend on the weights": func(_, l, v *ts.Tensor) (*ts.Tensor, *ts.Tensor) { return l.MustDetach(false), v.MustDetach(false) },
		"an in-place operation":          func(_, l, v *ts.Tensor) (*ts.Tensor, *ts.Tensor) { l.MustRelu_(); return l, v },
	} {
		if _, err := newMLP(metro, 16, spoil); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestTheLastGoodCheckpointStays(t *testing.T) {
	for words, fault := range map[string]func(*ts.Tensor) *ts.Tensor{
		"not finite":   func(logits *ts.Tensor) *ts.Tensor { return logits.MustDivScalar(ts.FloatScalar(0), false) },
		"out of ideas": func(*ts.Tensor) *ts.Tensor { panic("out of ideas") },
	} {
		var spoiled atomic.Bool
		var good []byte
		dir := t.TempDir()
		model := must.Get(newMLP(metro, 16, func(_, logits, values *ts.Tensor) (*ts.Tensor, *ts.Tensor) {
			if spoiled.Load() {
				logits = fault(logits)
			}
			return logits, values
		}))
		_, err := train.PPO(t.Context(), metro, brief(model), train.Options{Out: dir, Progress: func(s train.Status) {
			good = fileOf(dir, runs.CheckpointFile)
			spoiled.Store(s.Steps > 4000)
		}})
		if err == nil || !strings.Contains(err.Error(), words) || !bytes.Equal(good, fileOf(dir, runs.CheckpointFile)) {
			t.Errorf("got %v, want %q and the same checkpoint", err, words)
		}
		_, err = train.PPO(t.Context(), metro, brief(must.Get(newMLP(metro, 32, nil))), train.Options{Out: dir, Resume: true})
		if !errors.Is(err, env.ErrMismatch) || !strings.Contains(err.Error(), "another model") || !bytes.Equal(good, fileOf(dir, runs.CheckpointFile)) {
			t.Errorf("another model resumed with %v", err)
		}
		builtIn := train.DefaultPPO()
		if _, err = train.PPO(t.Context(), metro, builtIn, train.Options{Out: dir, Resume: true}); err == nil || !strings.Contains(err.Error(), "a user's own") {
			t.Errorf("the built-in network resumed with %v", err)
		}
	}
}

var soak = flag.Duration("soak", 0, "how long to train while watching the memory, such as 10m")

func TestMemoryHasNoTrend(t *testing.T) {
	if *soak == 0 {
		t.Skip("it takes minutes: give -soak 10m")
	}
	keepCollecting(t)
	model := must.Get(newMLP(metro, 128, nil))
	config := train.DefaultPPO()
	config.Model, config.Time = model, train.Duration(*soak)
	var peaks [10]int
	must.Get(train.PPO(t.Context(), metro, config, train.Options{Out: t.TempDir(), Progress: func(s train.Status) {
		var size, resident int
		must.Get(fmt.Sscan(string(fileOf("/proc/self", "statm")), &size, &resident))
		tenth := min(int(10*s.Done), 9)
		peaks[tenth] = max(peaks[tenth], resident*os.Getpagesize()>>20)
	}}))
	gamesOf(t, metro, must.Get(model.Player()), 8)
	t.Log("the most resident MB in each tenth:", peaks)
	if early, late := slices.Max(peaks[1:4]), slices.Min(peaks[7:]); late > early*11/10 {
		t.Errorf("memory grew from %d MB to %d", early, late)
	}
}
