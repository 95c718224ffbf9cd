package datasets

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

// playedRows works the rows out with the step-and-reset Env alone.
func playedRows(config Config) []string {
	var steps, episodes []string
	spec, game, agent := config.Game.Spec(), env.New(config.Game), config.Player.New()
	for i := range config.Deals.Len() {
		deal, state := spec.NewDeal(), config.Game.NewState()
		config.Deals.Fill(deal, i)
		episode := Episode{Number: config.Deals.Number(i), Deal: spec.FormatDeal(deal), Agent: config.Player.Name}
		now, rng := must.Get(game.Reset(deal)), agents.EpisodeRand(config.Seed, episode.Number)
		for ; game.Status() == env.Playing; episode.Steps++ {
			var d agents.Decision
			_, _ = d.Ask(agent, game.View(), &rng), state.UnmarshalBinary(must.Get(game.Save()))
			step := Step{
				Episode: episode.Number, Number: episode.Steps, Observation: slices.Clone(now.Observation),
				Legal: d.Legal, Action: d.Action, Move: state.AppendMoves(nil, d.Action), Prob: d.Prob(), Values: d.Values,
			}
			if config.Features {
				must.Get(env.FindFeatureSet(config.Game, "actions")).Fill(game.View(), d.Legal, &step.Features)
			}
			now = must.Get(game.Step(d.Action))
			step.Reward, step.Terminated, step.Truncated = now.Reward, now.Terminated, now.Truncated
			steps, episode.TotalReward = append(steps, printStep(&step)), episode.TotalReward+now.Reward
		}
		_ = state.UnmarshalBinary(must.Get(game.Save()))
		episode.Won, episode.CardsPlaced = game.Status() == env.Won, state.Placed()
		episode.EndReason, episode.FinalObservation = game.Status().String(), now.Observation
		// Metro is lost on the top card of the Playing Pile.
		if strings.HasPrefix(spec.ID, "metro") && !episode.Won {
			top, _ := config.Game.(env.Describer).Layout(game.View(), nil).Piles[1].Top()
			episode.Blocker = new(int32(top))
		}
		episodes = append(episodes, printEpisode(episode))
	}
	return append(steps, episodes...)
}

func wantRows(t *testing.T, dir string, config Config) {
	t.Helper()
	d, err := Open(dir)
	check(t, err)
	got, want := rowsOf(t, d), playedRows(config)
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d is\n%q, want\n%q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	check(t, d.Verify(t.Context(), config.Game, VerifyOptions{Player: &config.Player}))
}

func TestRowsAreThoseOfEnv(t *testing.T) {
	smallFiles(t)
	for name, episodes := range map[string]int{
		"klondike-draw3:reward=cards": 50, "klondike": 20, "metro": 30, "metro:play=optional,view=open": 30,
		"klondike-draw3:actions=atomic,max-steps=700": 3, "klondike-draw3:observation=planes": 30,
	} {
		t.Run(name, func(t *testing.T) {
			config := configOf(name, episodes)
			wantRows(t, exported(t, config), config)
			config.Features, config.Deals = true, config.Deals.Slice(0, 1+episodes/10)
			wantRows(t, exported(t, config), config)
		})
	}
}

func TestListedDealsAndAResignedOne(t *testing.T) {
	config := configOf("klondike-draw3", 1)
	spec, runner := config.Game.Spec(), agents.NewRunner(config.Game, valuing.New(), 0)
	list := []env.Deal{spec.NewDeal(), spec.NewDeal()}
	for i := 0; must.Get(runner.Play(t.Context(), env.Test.Deals(0, i+1), i)).Status != env.Resigned; i++ {
		env.Test.Fill(list[1], int64(i+1))
	}
	config.Deals = env.ListDeals(list)
	dir := exported(t, config)
	wantRows(t, dir, config)
	if game := must.Get(must.Get(Open(dir)).Playthrough(1)); game.EndReason != "resigned" || len(game.Moves) != 0 || len(game.Actions) != 1 {
		t.Errorf("got %+v, want one action and no moves", game)
	}
}

func TestFilesDoNotDependOnTheWorkers(t *testing.T) {
	smallFiles(t)
	config := configOf("metro", 100)
	config.Workers = 1
	want := filesOf(t, exported(t, config))
	config.Workers = 5
	if got := filesOf(t, exported(t, config)); !maps.Equal(got, want) || len(got) < 9 {
		t.Errorf("5 workers write %d files that differ from one worker's %d", len(got), len(want))
	}
}

func TestAGameThatGoesRoundInCirclesTakesLittleRoom(t *testing.T) {
	config := configOf("klondike-draw1:actions=atomic", 20)
	config.Player = agents.Shared("drawing", agents.Func(func(_ env.View, _ *env.Rand, d *agents.Decision) error {
		d.Action = d.Legal[len(d.Legal)-1]
		return nil
	}))
	if totals := must.Get(Export(t.Context(), t.TempDir(), config)).Totals(); totals.Bytes > 3*totals.Steps {
		t.Errorf("%d steps take %d bytes", totals.Steps, totals.Bytes)
	}
}

func TestShardsShareAFolder(t *testing.T) {
	for _, episodes := range []int{2, 23} {
		config, dir := configOf("metro", episodes), t.TempDir()
		config.Shards, config.Resume = 4, true
		var running sync.WaitGroup
		for i := range 8 { // each shard twice at once, as after a retry
			shard := config
			shard.Shard = i % 4
			running.Go(func() {
				if _, err := Export(t.Context(), dir, shard); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		wantRows(t, dir, config)
	}
}

func TestAResultIsKeptUnlessForced(t *testing.T) {
	smallFiles(t)
	config := configOf("metro", 40)
	dir := exported(t, config)
	before := filesOf(t, dir)
	refuse := func(words string, change func(*Config)) {
		t.Helper()
		other := config
		change(&other)
		_, err := Export(t.Context(), dir, other)
		if wantBadInput(t, err, words); !maps.Equal(filesOf(t, dir), before) {
			t.Fatal("the folder has changed")
		}
	}
	refuse("already holds a dataset", func(*Config) {})
	refuse("seed 7, not 8", func(c *Config) { c.Resume, c.Seed = true, 8 })
	refuse("another number of shards", func(c *Config) { c.Force, c.Shards = true, 2 })
	refuse("the shard is 2", func(c *Config) { c.Shard, c.Shards = 2, 2 })
	refuse("the number of episodes is 0", func(c *Config) { c.Deals = env.Deals{} })

	config.Force, config.Deals = true, env.Test.Deals(0, 3)
	must.Get(Export(t.Context(), dir, config))
	wantRows(t, dir, config)

	check(t, os.WriteFile(filepath.Join(dir, "steps", "mine.parquet"), nil, 0o666))
	before = filesOf(t, dir)
	refuse("mine.parquet is no part of an export", func(*Config) {})
}

func TestShardsOfDifferentExportsDoNotMix(t *testing.T) {
	config := configOf("metro", 4)
	config.Shards = 2
	dir := exported(t, config)
	config.Shard, config.Seed = 1, 8
	_, err := Export(t.Context(), dir, config)
	wantBadInput(t, err, "seed 7, not 8, so it belongs to another export")
	config.Force = true
	must.Get(Export(t.Context(), dir, config))
	wantBadInput(t, verified(t, dir), "from different exports")
	config.Shard = 0
	must.Get(Export(t.Context(), dir, config))
	wantRows(t, dir, config)
	config.Shards = 1
	must.Get(Export(t.Context(), dir, config))
	wantRows(t, dir, config)
}

// counting calls act with the number of each of a player's actions, before it.
func counting(player agents.Player, act func(n int64)) agents.Player {
	var count atomic.Int64
	counted := agents.Shared(player.Name, agents.Func(func(view env.View, rng *env.Rand, d *agents.Decision) error {
		act(count.Add(1))
		return player.New().Act(view, rng, d)
	}))
	counted.Digest = player.Digest
	return counted
}

// interrupted exports about 50 episodes. It returns a copy of the
// folder from that moment, which is what a kill would have left.
func interrupted(t *testing.T, dir string, config Config) (killed string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config.Workers = 1
	config.Progress = func(episodes int) {
		if episodes >= 50 && killed == "" {
			time.Sleep(200 * time.Millisecond) // the journal is written a moment later
			killed = copyOf(t, dir)
			cancel()
		}
	}
	config.Player = counting(config.Player, func(n int64) {
		if n%500 == 0 {
			time.Sleep(20 * time.Millisecond) // keeps the ranges short
		}
	})
	if _, err := Export(ctx, dir, config); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
	return killed
}

func TestResume(t *testing.T) {
	smallFiles(t)
	config, stopped := configOf("metro", 250), t.TempDir()
	killed := interrupted(t, stopped, config)
	spoilt := copyOf(t, stopped)
	check(t, os.Truncate(filepath.Join(spoilt, ".unfinished-00000-of-00001", "journal-games"), 10))
	for name, dir := range map[string]string{"stopped": stopped, "killed": killed, "spoilt": spoilt} {
		for path := range filesOf(t, dir) {
			if strings.HasSuffix(path, ".parquet") || isManifestName(path) {
				t.Errorf("%s: the unfinished export shows %s", name, path)
			}
		}
		_, err := Export(t.Context(), dir, config)
		wantBadInput(t, err, "unfinished")

		var actions atomic.Int64
		resumed := config
		resumed.Resume, resumed.Player = true, counting(valuing, func(int64) { actions.Add(1) })
		m := must.Get(Export(t.Context(), dir, resumed))
		if playedAll := actions.Load() == m.Steps; playedAll != (name == "spoilt") {
			t.Errorf("%s: played %d of %d steps again", name, actions.Load(), m.Steps)
		}
		if files := filesOf(t, dir); len(files) != len(m.Files)+3 {
			t.Errorf("%s: left %v", name, slices.Sorted(maps.Keys(files)))
		}
		wantRows(t, dir, config)

		actions.Store(0)
		if must.Get(Export(t.Context(), dir, resumed)); actions.Load() > 0 {
			t.Errorf("%s: a finished export played again", name)
		}
	}
}

func TestAKillWhilePublishingLeavesNoStaleRows(t *testing.T) {
	smallFiles(t)
	dir := exported(t, configOf("metro", 60))
	check(t, os.Remove(filepath.Join(dir, onlyManifest)))
	config := configOf("metro", 5)
	config.Resume = true
	must.Get(Export(t.Context(), dir, config))
	wantRows(t, dir, config)
}

func TestAnInterruptedForceKeepsTheOldDataset(t *testing.T) {
	old, config := configOf("metro", 5), configOf("metro", 250)
	dir := exported(t, old)
	config.Force = true
	interrupted(t, dir, config)
	wantRows(t, dir, old)
	config.Force, config.Resume = false, true
	if m := must.Get(Export(t.Context(), dir, config)); m.Episodes != 250 {
		t.Errorf("got %d episodes, want the new dataset", m.Episodes)
	}
	check(t, verified(t, dir))
}

func TestAFaultyAgentIsNamed(t *testing.T) {
	for words, act := range map[string]func(*agents.Decision){
		"illegal action":        func(d *agents.Decision) { d.Action = 400 },
		"action_values has 9":   func(d *agents.Decision) { d.Values = make([]float32, 9) },
		"action_prob is 0 with": func(d *agents.Decision) { d.Probs = make([]float32, len(d.Legal)) },
	} {
		config, dir := configOf("metro", 5), t.TempDir()
		config.Player = agents.Shared("faulty", agents.Func(func(_ env.View, _ *env.Rand, d *agents.Decision) error {
			d.Action = d.Legal[0]
			act(d)
			return nil
		}))
		config.Player.Digest = "faulty"
		_, err := Export(t.Context(), dir, config)
		if err == nil || !strings.Contains(err.Error(), "episode 100: step 0: ") || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want the step and %q", err, words)
		}
		if files := filesOf(t, dir); len(files) > 0 {
			t.Errorf("left %v", slices.Sorted(maps.Keys(files)))
		}
	}
}

func TestExportsOfVersion1AreConvertedAsTheyGoOn(t *testing.T) {
	for stored, want := range map[string]Config{
		"v1-unfinished": {Deals: env.Train.Deals(0, 8), Resume: true},
		"v1-shard":      {Deals: env.Train.Deals(0, 4), Shard: 1, Shards: 2},
	} {
		dir, config := copyOf(t, "testdata/"+stored), want
		config.Game, config.Player = must.Get(games.Parse("metro")), valuing
		_, err := Export(t.Context(), dir, config)
		wantBadInput(t, err, "now plays the stored episode 0 otherwise")
		config.Player = agents.Random()
		must.Get(Export(t.Context(), dir, config))
		if d := must.Get(Open(dir)); d.Version != formatVersion || d.AgentDigest != config.Player.Digest {
			t.Errorf("%s became %+v", stored, d.Header)
		}
		wantRows(t, dir, config)
	}
}

func TestAnUnfinishedExportOfVersion2KeepsItsGames(t *testing.T) {
	dir, config := copyOf(t, "testdata/v2-unfinished"), configOf("klondike-draw3", 0)
	config.Deals, config.Seed, config.Features, config.SolveStates, config.Resume = env.Train.Deals(0, 4), 0, true, 1000, true
	// The stored games' values were a half, so they show which games were played again.
	config.Player = agents.Shared("first", agents.Func(func(_ env.View, _ *env.Rand, d *agents.Decision) error {
		d.Action = d.Legal[0]
		return nil
	}))
	must.Get(Export(t.Context(), dir, config))
	check(t, verified(t, dir))
	for step, err := range must.Get(Open(dir)).Steps() {
		if check(t, err); (len(step.Values) > 0) != (step.Episode < 2) || len(step.WinnableAfter) != len(step.Legal) {
			t.Fatalf("got %+v", step)
		}
	}
	for path, data := range filesOf(t, dir) {
		if strings.Contains(data, "agent.py") {
			t.Errorf("%s holds the old agent's command", path)
		}
	}
}

func TestCardsOfOtherDatasetsHaveOtherHeaders(t *testing.T) {
	header := func(episodes int) string {
		return strings.Split(filesOf(t, exported(t, configOf("metro", episodes)))[cardName], "---")[1]
	}
	if header(1) == header(2) {
		t.Error("Hugging Face's cache would take one for the other")
	}
}

func TestResumingChangesNoDigest(t *testing.T) {
	config, dir := configOf("metro", 250), t.TempDir()
	interrupted(t, dir, config)
	config.Resume = true
	must.Get(Export(t.Context(), dir, config))
	if got, want := must.Get(must.Get(Open(dir)).Digest()), must.Get(must.Get(Open(exported(t, config))).Digest()); got != want {
		t.Errorf("got the digest %s, want %s", got, want)
	}
}

func TestAnAgentIsKnownByItsDigest(t *testing.T) {
	config, dir := configOf("metro", 250), t.TempDir()
	config.Player.Digest, config.Shards = "old", 2
	must.Get(Export(t.Context(), dir, config))
	config.Player.Digest, config.Resume = "new", true
	for config.Shard = range 2 {
		if _, err := Export(t.Context(), dir, config); !errors.Is(err, env.ErrMismatch) || !strings.Contains(err.Error(), "other weights") {
			t.Errorf("shard %d gave %v", config.Shard, err)
		}
	}
	if err := must.Get(OpenShard(dir, 0, 2)).Verify(t.Context(), config.Game, VerifyOptions{Player: &config.Player}); !errors.Is(err, env.ErrMismatch) {
		t.Errorf("verifying gave %v", err)
	}
}

func TestAWholeExportIsRefusedBesideARunningShard(t *testing.T) {
	shard, dir := configOf("metro", 10), t.TempDir()
	shard.Shards, shard.Workers = 2, 1
	var refusal error
	shard.Player = counting(valuing, func(n int64) {
		if n == 1 {
			other := configOf("metro", 10)
			other.Player = agents.Random()
			_, refusal = Export(t.Context(), dir, other)
		}
	})
	must.Get(Export(t.Context(), dir, shard))
	wantBadInput(t, refusal, "another process is writing")
}

func TestAnInterruptedForceOverShardsResumes(t *testing.T) {
	old, dir := configOf("metro", 6), t.TempDir()
	for old.Shards = 2; old.Shard < 2; old.Shard++ {
		must.Get(Export(t.Context(), dir, old))
	}
	config := configOf("metro", 250)
	config.Force = true
	interrupted(t, dir, config)
	wantRows(t, dir, old)
	config.Force, config.Resume = false, true
	must.Get(Export(t.Context(), dir, config))
	wantRows(t, dir, config)
}

func TestAPanickingAgentLosesNoFinishedGame(t *testing.T) {
	config, dir := configOf("metro", 40), t.TempDir()
	failing := config
	failing.Workers, failing.Player = 1, counting(valuing, func(n int64) {
		if n == 1000 {
			panic("out of ideas")
		}
	})
	if _, err := Export(t.Context(), dir, failing); err == nil || !strings.Contains(err.Error(), "out of ideas") || !strings.Contains(err.Error(), "export_test.go") {
		t.Fatalf("got %v, want the panic and its stack", err)
	}
	var actions atomic.Int64
	resumed := config
	resumed.Resume, resumed.Player = true, counting(valuing, func(int64) { actions.Add(1) })
	// A game of Metro has at most 104 steps.
	if m := must.Get(Export(t.Context(), dir, resumed)); m.Steps-actions.Load() < 1000-104 {
		t.Errorf("only %d steps were kept", m.Steps-actions.Load())
	}
	wantRows(t, dir, config)
}
