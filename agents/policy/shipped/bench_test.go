package shipped_test

import (
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

// choice is a position of the shipped policy's own games that has several legal actions.
type choice struct {
	view  env.View
	legal []env.Action
}

type collector struct {
	game    env.Game
	choices []choice
	agent   agents.Agent
}

func (c *collector) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	if len(d.Legal) > 1 {
		state, copied := c.game.NewState(), c.game.NewView()
		view.SampleInto(state, rng)
		state.ViewInto(copied)
		c.choices = append(c.choices, choice{copied, copied.Legal(nil)})
	}
	return c.agent.Act(view, rng, d)
}

// BenchmarkDecision times each input set, and the shipped network, on one decision.
func BenchmarkDecision(b *testing.B) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game := must.Get(games.Parse(name))
		policy := must.Get(catalog.Shipped(game))
		found := &collector{game: game, agent: must.Get(policy.Player(game, 0)).New()}
		runner := agents.NewRunner(game, found, 0)
		for i := range 200 {
			must.Get(runner.Play(b.Context(), env.Validation.Deals(0, 200), i))
		}
		for _, set := range env.FeatureSets(game) {
			features := make([]env.Features, len(found.choices))
			b.Run(set.Name, func(b *testing.B) {
				inputs := 0
				for i := 0; b.Loop(); i++ {
					c, f := &found.choices[i%len(features)], &features[i%len(features)]
					set.Fill(c.view, c.legal, f)
					inputs += len(f.Shared) + len(f.Index)
				}
				b.ReportMetric(float64(inputs)/float64(b.N), "inputs/op")
			})
			if set.Name == policy.Features {
				scorer := policy.NewScorer(set)
				b.Run(name+"/network", func(b *testing.B) {
					for i := 0; b.Loop(); i++ {
						scorer.ScoreFeatures(&features[i%len(features)])
					}
				})
			}
		}
	}
}
