//go:build torch

package train

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

var background = context.Background()

// brief is a run of about ten batches, with everything falling due on the way.
func brief() PPOConfig {
	c := DefaultPPO()
	c.Steps, c.Games, c.Hidden = 18_000, 32, []int{16, 16}
	c.EvalEvery, c.EvalEpisodes, c.LogEvery, c.CheckpointEvery = 5000, 50, 4000, 7000
	return c
}

func readFile(dir, name string) []byte { return must.Get(os.ReadFile(filepath.Join(dir, name))) }

// sameRuns compares all of two runs but their times.
func sameRuns(t *testing.T, a, b string) {
	t.Helper()
	for _, name := range []string{runs.PolicyFile, runs.BestFile, runs.PeakFile, runs.RecordFile, runs.ValidationFile} {
		if !bytes.Equal(readFile(a, name), readFile(b, name)) {
			t.Errorf("%s differs", name)
		}
	}
	timeless := func(dir string) map[string][]runs.Point {
		metrics := must.Get(runs.ReadMetrics(dir))
		delete(metrics, "charts/SPS")
		for _, points := range metrics {
			for i := range points {
				points[i].Seconds = 0
			}
		}
		return metrics
	}
	if got, want := timeless(a), timeless(b); !reflect.DeepEqual(got, want) || len(got[runs.WinRate]) < 3 {
		t.Errorf("the metrics differ:\n%v\n%v", got, want)
	}
}

// withInterruptions trains to the end, but is interrupted after every few batches, and changes its workers.
func withInterruptions(t *testing.T, dir string, run func(context.Context, Options) (Status, error)) {
	t.Helper()
	for attempt := 0; ; attempt++ {
		ctx, stop := context.WithCancel(background)
		batches := 0
		_, err := run(ctx, Options{Out: dir, Resume: true, Workers: 1 + attempt%3, Progress: func(Status) {
			if batches++; batches > 1+attempt {
				stop()
			}
		}})
		stop()
		if err == nil && attempt > 1 {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("attempt %d ended with %v", attempt, err)
		}
	}
}

func TestPPOResumesExactly(t *testing.T) {
	game := must.Get(games.Parse("metro"))
	for _, baseline := range []string{"value", "group", "both"} {
		config, whole, broken := brief(), t.TempDir(), t.TempDir()
		config.Baseline = baseline
		must.Get(PPO(background, game, config, Options{Out: whole, Workers: 2}))
		withInterruptions(t, broken, func(ctx context.Context, o Options) (Status, error) { return PPO(ctx, game, config, o) })
		sameRuns(t, broken, whole)
	}
}

func TestARunStoresHowEachValidationDealWent(t *testing.T) {
	game, dir := must.Get(games.Parse("metro")), t.TempDir()
	status := must.Get(PPO(background, game, brief(), Options{Out: dir}))
	stored := must.Get(runs.ReadValidation(dir))
	for agent, got := range map[string]runs.Outcomes{filepath.Join(dir, runs.PolicyFile): stored.Policy, "heuristic": stored.Heuristic} {
		players := []agents.Player{must.Get(catalog.Parse(game, agent, nil))}
		played := must.Get(eval.Run(background, eval.Config{Game: game, Players: players, Deals: env.Validation.Deals(0, 50)}))
		if want := runs.NewValidation(0, played.Outcomes(0), nil).Policy; got != want || stored.Step != status.Last.Step {
			t.Errorf("%s at step %d has %s, want %s", agent, stored.Step, got, want)
		}
	}
}

func TestPPOLearns(t *testing.T) {
	// Random play wins 26% of metro and 6% of klondike-draw3.
	for _, c := range []struct {
		game, baseline string
		want           float64
	}{{"metro", "value", 0.55}, {"klondike-draw3", "value", 0.15}, {"klondike-draw3", "group", 0.15}} {
		config := DefaultPPO()
		config.Steps, config.Games, config.Baseline = 200_000, 64, c.baseline
		status := must.Get(PPO(background, must.Get(games.Parse(c.game)), config, Options{Out: t.TempDir()}))
		if status.Last.WinRate < c.want {
			t.Errorf("%s with the %s baseline won %g, want %g", c.game, c.baseline, status.Last.WinRate, c.want)
		}
	}
}

func TestInitContinuesFromAPolicy(t *testing.T) {
	game, first, second := must.Get(games.Parse("metro")), t.TempDir(), t.TempDir()
	before := must.Get(PPO(background, game, brief(), Options{Out: first}))
	config := brief()
	config.Init, config.Hidden, config.Seed = filepath.Join(first, runs.PolicyFile), nil, 7
	must.Get(PPO(background, game, config, Options{Out: second}))
	if got := must.Get(runs.ReadMetrics(second))[runs.WinRate][0].Value; got != before.Last.WinRate {
		t.Errorf("it started at %g, but the first run ended at %g", got, before.Last.WinRate)
	}
	training := must.Get(policy.Load(filepath.Join(second, runs.PolicyFile))).Training
	if !strings.Contains(training, `"seed":0`) || !strings.Contains(training, `"seed":7`) || strings.Contains(training, first) {
		t.Errorf("want both runs' settings and no path, got %s", training)
	}
	config.Hidden = []int{32}
	if _, err := PPO(background, game, config, Options{Out: second, Force: true}); !usage.Is(err) || !runs.Is(second) {
		t.Errorf("another shape gave %v", err)
	}
}

// spoilable is a game whose rewards can be made NaN.
type spoilable struct {
	env.Game
	spoiled *atomic.Bool
}

type spoilableState struct {
	env.State
	spoiled *atomic.Bool
}

func (g spoilable) NewState() env.State { return spoilableState{g.Game.NewState(), g.spoiled} }

func (s spoilableState) Apply(action env.Action) (float64, error) {
	reward, err := s.State.Apply(action)
	if s.spoiled.Load() {
		reward = math.NaN()
	}
	return reward, err
}

func TestALossThatIsNotFiniteKeepsTheLastCheckpoint(t *testing.T) {
	game, whole, broken := spoilable{must.Get(games.Parse("metro")), new(atomic.Bool)}, t.TempDir(), t.TempDir()
	must.Get(PPO(background, game, brief(), Options{Out: whole}))
	var good []byte
	_, err := PPO(background, game, brief(), Options{Out: broken, Progress: func(s Status) {
		good = readFile(broken, runs.CheckpointFile)
		game.spoiled.Store(s.Steps > 9000)
	}})
	if !errors.Is(err, ErrNotFinite) || !bytes.Equal(good, readFile(broken, runs.CheckpointFile)) {
		t.Fatalf("got %v, or the checkpoint changed", err)
	}
	game.spoiled.Store(false)
	must.Get(PPO(background, game, brief(), Options{Out: broken, Resume: true}))
	sameRuns(t, broken, whole)
}

func TestValidationIsFrequentEarlyAndCostsLittle(t *testing.T) {
	config, dir := DefaultPPO(), t.TempDir()
	config.Steps, config.Games, config.Hidden, config.EvalEpisodes = 100_000, 16, []int{16}, 5
	must.Get(PPO(background, must.Get(games.Parse("metro")), config, Options{Out: dir}))
	points := must.Get(runs.ReadMetrics(dir))[runs.WinRate]
	const longestGame = 48 + 16
	if len(points) < 5 || points[3].Step > config.Steps/3 || int64(len(points)*config.EvalEpisodes*longestGame) > config.Steps/20 {
		t.Errorf("it validated at %v", points)
	}
}

func TestInitTakesInputsThatExtendThePolicys(t *testing.T) {
	game, first := must.Get(games.Parse("klondike-draw3")), t.TempDir()
	config := brief()
	config.Features, config.Steps = "klondike-actions-v1", 1
	must.Get(PPO(background, game, config, Options{Out: first}))
	config.Init = filepath.Join(first, runs.PolicyFile)
	for features, fits := range map[string]bool{"deep": true, "relative": false} {
		config.Features = features
		if _, err := PPO(background, game, config, Options{Out: t.TempDir()}); fits && err != nil || !fits && !usage.Is(err) {
			t.Errorf("the inputs %s gave %v", features, err)
		}
	}
}
