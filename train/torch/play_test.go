//go:build torch

package torch

import (
	"fmt"
	"testing"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

// table is one of the games that a benchmark plays side by side.
type table struct {
	state env.State
	legal []env.Action
}

// playSteps makes b's loop take one decision at each of some tables, choosing
// by score, which fills in each position's best action.
func playSteps(b *testing.B, game env.Game, count int, score func(positions []env.Features, best []int)) {
	fill, view, deal := env.FeatureSets(game)[0].Fill, game.NewView(), game.Spec().NewDeal()
	tables, positions, best := make([]table, count), make([]env.Features, count), make([]int, count)
	dealt := int64(0)
	advance := func(t *table) { // to the next choice
		for {
			if t.state == nil || t.state.Status() != env.Playing {
				t.state, dealt = game.NewState(), dealt+1
				env.Validation.Fill(deal, dealt)
				must(b, t.state.Reset(deal))
			}
			if t.legal = t.state.Legal(t.legal[:0]); len(t.legal) > 1 {
				return
			}
			_, _ = t.state.Apply(t.legal[0]) // it is legal
		}
	}
	for b.Loop() {
		for i := range tables {
			advance(&tables[i])
			tables[i].state.ViewInto(view)
			fill(view, tables[i].legal, &positions[i])
		}
		score(positions, best)
		for i, t := range tables {
			_, _ = t.state.Apply(t.legal[best[i]])
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/decision")
}

// BenchmarkPlay plays the same network on one core, through the Go kernels one
// game at a time and through libtorch in batches. Both times include the rules
// and the features.
func BenchmarkPlay(b *testing.B) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game, err := games.Parse(name)
		must(b, err)
		features := env.FeatureSets(game)[0]
		network, _ := fixture(b, policy.Shape{Inputs: features.Size, Hidden: []int{128, 64}}, 0, 0)
		b.Run(name+"/go", func(b *testing.B) {
			scorer := network.NewScorer(features)
			playSteps(b, game, 1, func(positions []env.Features, best []int) {
				scores, _ := scorer.ScoreFeatures(&positions[0])
				best[0] = policy.Best(scores)
			})
		})
		for _, batch := range []int{64, 256, 1024} {
			b.Run(fmt.Sprint(name, "/libtorch-", batch), func(b *testing.B) {
				l := open(b, network, 1)
				playSteps(b, game, batch, func(positions []env.Features, best []int) {
					s := l.shards[0]
					must(b, l.once(func(*ops) {
						s.chunk.fill(positions, features.Size)
						s.forward()
					}))
					for i := range best {
						best[i] = policy.Best(s.out[s.chunk.members.edges[i]:s.chunk.members.edges[i+1]])
					}
				})
			})
		}
	}
}
