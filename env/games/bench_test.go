package games_test

import (
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

// benchmarkSteps plays random games, one step for each iteration.
func benchmarkSteps(b *testing.B, visit func(env.Game) func(env.View, []env.Action)) {
	for _, name := range []string{"klondike-draw3", "klondike-draw1", "metro"} {
		b.Run(name, func(b *testing.B) {
			game := parse(b, name)
			state, view, deal, each := game.NewState(), game.NewView(), game.Spec().NewDeal(), visit(game)
			rng, legal, number := env.NewRand(1), make([]env.Action, 0, 64), int64(0)
			b.ReportAllocs()
			for b.Loop() {
				if state.Status() != env.Playing {
					env.Train.Fill(deal, number)
					number++
					_ = state.Reset(deal)
				}
				state.ViewInto(view)
				legal = view.Legal(legal[:0])
				each(view, legal)
				_, _ = state.Apply(legal[rng.IntN(len(legal))])
			}
		})
	}
}

func BenchmarkStep(b *testing.B) {
	benchmarkSteps(b, func(env.Game) func(env.View, []env.Action) { return func(env.View, []env.Action) {} })
}

func BenchmarkStepAndEncode(b *testing.B) {
	benchmarkSteps(b, func(game env.Game) func(env.View, []env.Action) {
		observation := make([]uint8, game.Spec().ObservationSize())
		return func(view env.View, _ []env.Action) { view.Encode(observation) }
	})
}

func BenchmarkStepAndMoves(b *testing.B) {
	benchmarkSteps(b, func(game env.Game) func(env.View, []env.Action) {
		moves := must.Get(env.FindEncoding(game, env.Moves))
		observation := make([]uint8, moves.Spec.ObservationSize())
		return func(view env.View, _ []env.Action) { moves.Encode(view, observation) }
	})
}

func BenchmarkStepAndFeatures(b *testing.B) {
	benchmarkSteps(b, func(game env.Game) func(env.View, []env.Action) {
		set, features := env.FeatureSets(game)[0], new(env.Features)
		return func(view env.View, legal []env.Action) { set.Fill(view, legal, features) }
	})
}

func BenchmarkLineVector(b *testing.B) {
	for _, name := range []string{"klondike", "klondike-draw3", "metro"} {
		b.Run(name, func(b *testing.B) {
			const games, most = 256, 64
			game := parse(b, name)
			vector, set := must.Get(env.NewVector(game, env.Train.Deals(0, 1<<30), games, 1)), must.Get(env.FindAfterstates(game)).InputSet
			batch, choices, rng, listed := vector.NewBatch(), make([]int64, games), env.NewRand(0), 0
			must.Get(0, vector.Reset(batch))
			lined := must.Get(env.NewLineVector(vector, env.Listing{Positions: 100, Most: most}, 1))
			lines := env.Lines{
				Inputs: make([]int32, games*most*set.Items*set.Facts()),
				Games:  make([]int32, games*most), Rewards: make([]float32, games*most), Final: make([]bool, games*most),
			}
			for b.Loop() {
				count := lined.Write(lines, false)
				for line, game := range lines.Games[:count] {
					if line == 0 || lines.Games[line-1] != game || rng.IntN(2) == 0 {
						choices[game] = int64(line)
					}
				}
				must.Get(0, lined.Step(choices, batch))
				listed += count
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(listed), "ns/line")
		})
	}
}
