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

func TestWorkersAndShardsChangeNothing(t *testing.T) {
	config := metroConfig(t, 1001)
	config.Workers = 1
	whole, all := mustRun(t, config).Report, config.Deals
	var shards []*eval.Report
	for _, i := range []int{2, 0, 1} {
		config.Workers, config.Deals = 2+i, all.Shard(i, 3)
		shards = append(shards, &mustRun(t, config).Report)
	}
	if merged, err := eval.Merge(shards); err != nil || !reflect.DeepEqual(*merged, whole) {
		t.Errorf("merged: %+v, %v; want %+v", merged, err, whole)
	}
	for _, faulty := range [][]*eval.Report{shards[:2], append(shards, shards[0])} {
		if _, err := eval.Merge(faulty); err == nil || !strings.Contains(err.Error(), "missing or doubled") {
			t.Errorf("got %v for %d shards of 3", err, len(faulty))
		}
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

func TestEvaluationOfVersion1Opens(t *testing.T) {
	saved, err := eval.Load("testdata/evaluation-v1")
	if err != nil {
		t.Fatal(err)
	}
	config := metroConfig(t, 2)
	result := mustRun(t, config)
	examples, err := eval.Examples(t.Context(), config, result)
	if err != nil || !reflect.DeepEqual(saved.Examples, examples) || saved.Agents[1].Steps != result.Agents[1].Steps || saved.Game != result.Game {
		t.Errorf("got %+v, %v; want %+v", saved, err, result.Report)
	}
}
