package eval_test

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func luckConfig(name string, deals int, names ...string) eval.Config {
	config := eval.Config{Game: must.Get(games.Parse(name)), Deals: env.Validation.Deals(0, deals), Luck: true}
	for _, name := range names {
		config.Players = append(config.Players, must.Get(catalog.Parse(config.Game, name, nil)))
	}
	return config
}

func TestWithoutLuckADifferenceIsTheSameButSurer(t *testing.T) {
	r := mustRun(t, luckConfig("klondike-draw3", 200, "value:positions=300", "value:positions=30"))
	plain, free := r.Pairs[0], r.WithoutLuck[0]
	if free.Difference < plain.CI95[0] || free.Difference > plain.CI95[1] || free.CI95[1]-free.CI95[0] > (plain.CI95[1]-plain.CI95[0])/math.Sqrt2 {
		t.Errorf("got %+v, beside %+v", free, plain)
	}
}

func TestShardsWithLuckJoinExactly(t *testing.T) {
	config := luckConfig("klondike-draw3", 100, "random", "heuristic")
	config.Repeats = 2
	whole := mustRun(t, config)
	var dirs []string
	for config.Shards = 2; config.Shard < 2; config.Shard++ {
		dirs = append(dirs, filepath.Join(t.TempDir(), fmt.Sprint(config.Shard)))
		must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dirs[config.Shard]}))
	}
	if joined := must.Get(eval.MergeFolders(t.Context(), dirs, eval.Outputs{})); !reflect.DeepEqual(joined.Report, whole.Report) {
		t.Errorf("got %+v, want %+v", joined.WithoutLuck, whole.WithoutLuck)
	}
}

func TestLuckIsRefusedWhereItCouldMislead(t *testing.T) {
	listed, deal := luckConfig("klondike-draw1", 1, "random", "heuristic"), make(env.Deal, 52)
	env.Train.Fill(deal, 0)
	listed.Deals = env.ListDeals([]env.Deal{deal})
	for words, config := range map[string]eval.Config{
		"may have been chosen": listed,
		"view=open":            luckConfig("klondike-draw3:view=open", 100, "random", "heuristic"),
		"no afterstates":       luckConfig("klondike:actions=atomic", 100, "random", "heuristic"),
		"at least 100":         luckConfig("klondike-draw1", 99, "random", "heuristic"),
		"at least two":         {Game: listed.Game, Players: []agents.Player{agents.Random()}, Deals: env.Test.Deals(0, 100), Luck: true},
	} {
		_, err := eval.Run(t.Context(), config)
		wantError(t, err, env.ErrBadInput, words)
	}
}
