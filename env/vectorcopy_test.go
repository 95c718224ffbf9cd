package env_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func TestVectorLoadsCopiesAndSkipsGames(t *testing.T) {
	for _, name := range []string{"klondike", "metro"} {
		game := must.Get(games.Parse(name))
		v := must.Get(env.NewVector(game, env.Train.Deals(0, 100), 4, 1))
		batch := v.NewBatch()
		table := func(i int) string { return env.FormatState(game, v.State(i)) }
		must.Get(0, v.Reset(batch))
		first, second, last := table(0), table(1), table(3)

		must.Get(0, v.Load(must.Get(v.Snapshot([]int{1, 0, 0, env.GoOn})), nil, batch))
		if table(0) != second || table(1) != first || table(2) != first || table(3) != last || !v.IsCopy(2) || v.IsCopy(3) {
			t.Errorf("%s: the games were not copied all at once", name)
		}
		seen := bytes.Clone(batch.Observations)
		must.Get(0, v.Load(must.Get(v.Snapshot([]int{env.GoOn, 1, 2, env.GoOn})), []uint64{0, 7, 7, 0}, batch))
		if table(1) == first || table(1) != table(2) || !bytes.Equal(batch.Observations, seen) {
			t.Errorf("%s: want other hidden cards, the same for one seed, under the same view", name)
		}
		must.Get(0, v.Step([]env.Action{env.Skip, env.Skip, v.Legal(2)[0], env.Skip}, batch))
		if table(0) != second || v.Steps(1) != 0 || v.Steps(2) != 1 {
			t.Errorf("%s: want a step in game 2 alone", name)
		}
	}
}

func TestEveryCopyOfAGameShowsItsRows(t *testing.T) {
	const n = 200 // more than one block
	_, v, batch := startVector(t, "klondike:observation=moves", env.Train.Deals(0, n), n, 1)
	v.Autoreset = env.ResetNever
	games, want := make([]int, n), make([]string, n)
	show := func(i int) string { return fmt.Sprint(rowOf(v, batch, i), v.Legal(i)) }
	for i := range games {
		games[i] = i / 90
		want[i] = show(games[i])
	}
	must.Get(0, v.Load(must.Get(v.Snapshot(games)), make([]uint64, n), batch))
	for i := range games {
		if got := show(i); got != want[i] {
			t.Fatalf("copy %d shows %s, want %s", i, got, want[i])
		}
	}
}
