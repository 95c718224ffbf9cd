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
