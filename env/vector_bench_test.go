package env_test

import (
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

const benchedGames = 256

func benchmarkVector(b *testing.B, run func(b *testing.B, vector *env.Vector, batch *env.Batch)) {
	for _, name := range []string{"klondike", "klondike:observation=moves", "metro"} {
		b.Run(name, func(b *testing.B) {
			_, vector, batch := startVector(b, name, env.Train.Deals(0, 1<<30), benchedGames, 1)
			run(b, vector, batch)
		})
	}
}

func BenchmarkVectorStep(b *testing.B) {
	benchmarkVector(b, func(b *testing.B, vector *env.Vector, batch *env.Batch) {
		rng, actions := env.NewRand(1), make([]env.Action, benchedGames)
		for b.Loop() {
			pickLegal(vector, &rng, actions)
			must.Get(0, vector.Step(actions, batch))
		}
	})
}

func BenchmarkVectorFork(b *testing.B) {
	benchmarkVector(b, func(b *testing.B, vector *env.Vector, batch *env.Batch) {
		games, seeds := make([]int, benchedGames), make([]uint64, benchedGames)
		for i := range seeds {
			seeds[i] = uint64(i)
		}
		for b.Loop() {
			must.Get(0, vector.Load(must.Get(vector.Snapshot(games)), seeds, batch))
		}
	})
}

func BenchmarkParseDeal(b *testing.B) {
	game, vector, _ := startVector(b, "klondike", env.Train.Deals(0, 1), 1, 1)
	spec := game.Spec()
	text := spec.FormatDeal(vector.Deal(0))
	for b.Loop() {
		must.Get(spec.ParseDeal(text))
	}
}
