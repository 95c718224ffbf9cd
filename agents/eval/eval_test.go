package eval_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func metroConfig(t *testing.T, episodes int) eval.Config {
	t.Helper()
	game, err := games.Parse("metro")
	if err != nil {
		t.Fatal(err)
	}
	advice, _ := agents.Advice(game)
	return eval.Config{Game: game, Players: []agents.Player{agents.Random(), advice}, Deals: env.Test.Deals(3, episodes), Seed: 5}
}

func mustRun(t *testing.T, config eval.Config) *eval.Result {
	t.Helper()
	result, err := eval.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFiguresAgreeWithTheRecordedGames(t *testing.T) {
	const n = 700
	config := metroConfig(t, n)
	var played []*eval.Playthrough
	config.Workers, config.Record = 3, func(game *eval.Playthrough) error { played = append(played, game); return nil }
	result := mustRun(t, config)
	var want eval.Pair
	var differing []int
	wins, steps := 0, int64(0)
	for i, a := range played[:n] {
		b := played[n+i]
		if a.Episode != int64(3+i) || a.Deal != b.Deal {
			t.Fatalf("game %d is of episode %d, and the agents' deals are %s and %s", i, a.Episode, a.Deal, b.Deal)
		}
		if steps += int64(len(a.Moves)); a.Won {
			wins++
		}
		if a.Won && !b.Won {
			want.OnlyA, differing = want.OnlyA+1, append(differing, i)
		} else if b.Won && !a.Won {
			want.OnlyB, differing = want.OnlyB+1, append(differing, i)
		}
	}
	score, pair := result.Agents[0], result.Pairs[0]
	if score.Wins != wins || score.Steps != steps || pair.OnlyA != want.OnlyA || pair.OnlyB != want.OnlyB || !slices.Equal(slices.Collect(result.Differing()), differing) {
		t.Errorf("got %+v and %+v, want %d wins, %d steps and %+v", score, pair, wins, steps, want)
	}
}

// mergedShards plays each shard with another number of workers, and merges them in another order.
func mergedShards(t *testing.T, config eval.Config, shards int) eval.Report {
	t.Helper()
	var dirs []string
	for config.Shard, config.Shards = shards-1, shards; config.Shard >= 0; config.Shard-- {
		dirs, config.Workers = append(dirs, t.TempDir()), 1+config.Shard
		must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dirs[len(dirs)-1]}))
	}
	return must.Get(eval.MergeFolders(t.Context(), dirs, eval.Outputs{})).Report
}

func TestWorkersAndShardsChangeNothing(t *testing.T) {
	config := metroConfig(t, 1001)
	config.Repeats = 2
	if merged, whole := mergedShards(t, config, 3), mustRun(t, config).Report; !reflect.DeepEqual(merged, whole) {
		t.Errorf("merged %+v, want %+v", merged, whole)
	}
}

func TestIllegalActionsAndCancellationStopTheRun(t *testing.T) {
	config := metroConfig(t, 100_000_000)
	ctx, cancel := context.WithCancel(t.Context())
	config.Progress = func(int) { cancel() }
	if _, err := eval.Run(ctx, config); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
	config.Players = []agents.Player{agents.Shared("cheat", agents.Func(func(_ env.View, _ *env.Rand, d *agents.Decision) error {
		d.Action = 0
		return nil
	}))}
	if _, err := eval.Run(t.Context(), config); !errors.Is(err, env.ErrIllegalAction) || !strings.Contains(err.Error(), "agent cheat: episode 3: step 0") {
		t.Errorf("got %v for an illegal action", err)
	}
}

func TestEvaluationOfVersion1OpensAndMerges(t *testing.T) {
	const stored = "testdata/evaluation-v1"
	config, whole, rest := metroConfig(t, 40), t.TempDir(), t.TempDir()
	must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: whole}))
	config.Deals = config.Deals.Slice(2, 40)
	must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: rest}))
	got, want := must.Get(eval.MergeFolders(t.Context(), []string{stored, rest}, eval.Outputs{})), must.Get(eval.Load(whole))
	// That release stored no game's cards, so their means have no interval.
	want.Agents[0].CardsCI95, want.Agents[1].CardsCI95 = eval.Interval{}, eval.Interval{}
	want.Pairs[0].CardsTest = eval.CardsTest{CardsDifference: want.Agents[0].MeanCards - want.Agents[1].MeanCards, CardsPValue: 1, CardsPHolm: 1}
	if !reflect.DeepEqual(got.Report, want.Report) || !slices.Equal(got.Examples[0][1].Moves, want.Examples[0][1].Moves) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
