package eval

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/table"
)

var update = flag.Bool("update", false, "write testdata's newest evaluation again")

func smallConfig(episodes int) Config {
	game := must.Get(metro.New(metro.Rules{}))
	return Config{Game: game, Players: []agents.Player{agents.Random(), must.Get(agents.Advice(game))}, Deals: env.Test.Deals(3, episodes), Seed: 5}
}

func rowsIn(dir string) []gameRow {
	file := must.Get(os.Open(filepath.Join(dir, GamesFile)))
	defer func() { _ = file.Close() }()
	source := must.Get(table.Open(file, must.Get(file.Stat()).Size()))
	rows, reader := make([]gameRow, source.Rows()), must.Get(table.NewReader[gameRow](source, 0))
	for i := range rows {
		must.Get(0, reader.Next())
		rows[i] = reader.Row
	}
	return rows
}

func TestAStoredEvaluationHasARowForEachGame(t *testing.T) {
	const stored = "testdata/evaluation-with-games"
	config, written, merged := smallConfig(2), t.TempDir(), t.TempDir()
	config.Repeats = 2
	if *update {
		written = stored
	}
	var want []gameRow
	config.Record = func(p *Playthrough) error {
		want = append(want, gameRow{
			Agent: p.Agent, Deal: p.Deal, EndReason: p.EndReason, Episode: p.Episode, Repeat: p.Repeat,
			Steps: len(p.Actions), CardsPlaced: strings.Count(strings.Join(p.Moves, " "), "play"), Won: p.Won,
		})
		return nil
	}
	must.Get(RunAndSave(t.Context(), config, Outputs{Out: written, Force: true}))
	must.Get(MergeFolders(t.Context(), []string{stored}, Outputs{Out: merged}))
	for _, dir := range []string{stored, written, merged} {
		if got := rowsIn(dir); len(got) != 8 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s holds %+v, want %+v", dir, got, want)
		}
	}
	if old, now := must.Get(Load(stored)), must.Get(Load(written)); !reflect.DeepEqual(old.Identity(), now.Identity()) || !reflect.DeepEqual(old.Endings, now.Endings) {
		t.Errorf("the stored evaluation is %+v, want %+v", old, now)
	}
}

// heapWatcher notes the live heap whenever it is asked if it has ended, as merging does for each shard.
type heapWatcher struct {
	context.Context
	sizes []int64
}

func (h *heapWatcher) Err() error {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	h.sizes = append(h.sizes, int64(stats.HeapAlloc))
	return nil
}

func TestMergingHoldsOneShardAtATime(t *testing.T) {
	const shards, episodes = 40, 60
	parent := t.TempDir()
	must.Get(RunAndSave(t.Context(), smallConfig(episodes), Outputs{Out: parent}))
	shard, shardBytes := must.Get(Load(parent)), must.Get(os.Stat(filepath.Join(parent, SavedFile))).Size()
	var dirs []string
	for i := range shards {
		dirs = append(dirs, filepath.Join(parent, fmt.Sprint(i)))
		shard.Start = int64(i * episodes)
		must.Get(0, os.Mkdir(dirs[i], 0o777))
		must.Get(0, os.WriteFile(filepath.Join(dirs[i], SavedFile), must.Get(json.Marshal(shard)), 0o666))
	}
	heap := &heapWatcher{Context: context.Background()}
	if whole := must.Get(MergeFolders(heap, dirs, Outputs{})); whole.Episodes != shards*episodes || len(heap.sizes) < shards {
		t.Fatalf("it has %d episodes, and the heap was looked at %d times", whole.Episodes, len(heap.sizes))
	}
	if growth := heap.sizes[len(heap.sizes)-1] - heap.sizes[1]; growth > shardBytes*shards/4 {
		t.Errorf("the heap grew by %d bytes over %d shards of %d", growth, shards, shardBytes)
	}
}
