package policy

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/identity"
)

// Player returns the policy as a player of game, or an error if it does not
// fit. At temperature 0 it takes its best action; above that it samples from
// the softmax of its scores divided by the temperature.
func (p *Policy) Player(game env.Game, temperature float64) (agents.Player, error) {
	features, err := p.FeatureSet(game)
	if err != nil {
		return agents.Player{}, err
	}
	return agents.Player{Name: "policy", Digest: identity.Digest(p.Digest(), max(temperature, 0)), New: func() agents.Agent {
		return &agent{scorer: p.NewScorer(features), temperature: temperature}
	}}, nil
}

type agent struct {
	scorer      *Scorer
	temperature float64
	probs       []float64
}

func (a *agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	d.Action = d.Legal[0]
	if len(d.Legal) == 1 {
		return nil
	}
	scores, _ := a.scorer.Score(view, d.Legal)
	if a.temperature <= 0 {
		d.Action = d.Legal[Best(scores)]
		return nil
	}
	a.probs = Softmax(a.probs[:0], scores, a.temperature)
	d.Action = d.Legal[Sample(a.probs, rng)]
	for _, prob := range a.probs {
		d.Probs = append(d.Probs, float32(prob))
	}
	return nil
}
