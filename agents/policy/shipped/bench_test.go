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
}

func (c *collector) Before(state env.State, _ env.View, d *agents.Decision) {
	if len(d.Legal) > 1 {
		view := c.game.NewView()
		state.ViewInto(view)
		c.choices = append(c.choices, choice{view, view.Legal(nil)})
	}
}

func (c *collector) After(env.State, float64) {}

// BenchmarkDecision times each input set, and the shipped network, on one decision.
func BenchmarkDecision(b *testing.B) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game := must.Get(games.Parse(name))
		policy := must.Get(catalog.Shipped(game))
		found := &collector{game: game}
		runner := agents.NewRunner(game, must.Get(policy.Player(game, 0)).New(), 0)
		runner.Observer = found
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
