//go:build torch

package autograd

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// Player implements train.Trainable. It takes the legal action with the highest logit.
func (m *Model) Player() (agents.Player, error) { return m.Sampler(0) }

// Sampler is Player, but above temperature 0 it samples from the softmax of the logits divided by that.
func (m *Model) Sampler(temperature float64) (agents.Player, error) {
	weights, err := m.EncodePolicy("")
	if err != nil {
		return agents.Player{}, err
	}
	return agents.Player{Name: "model", Digest: result.Digest(weights, max(temperature, 0), m.batchSize()), New: func() agents.Agent {
		return &agent{batch: batch{Model: m}, temperature: temperature}
	}}, nil
}

type agent struct {
	batch
	temperature float64
	choosing    []agents.Question
	probs       []float64
}

func (a *agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return a.ActBatch([]agents.Question{{View: view, Rand: rng, Decision: d}})
}

// ActBatch always runs a full batch, as a product's last bits depend on its
// size. Rows that it has no question for repeat the first.
func (a *agent) ActBatch(questions []agents.Question) error {
	a.choosing = a.choosing[:0]
	for _, q := range questions {
		q.Action = q.Legal[0]
		if len(q.Legal) > 1 {
			a.choosing = append(a.choosing, q)
		}
	}
	if len(a.choosing) == 0 {
		return nil
	}
	a.resize(a.BatchSize())
	for row := range a.BatchSize() {
		q := a.choosing[0]
		if row < len(a.choosing) {
			q = a.choosing[row]
		}
		q.View.Encode(a.set(row, q.Legal))
	}
	p, err := a.forward(a.observations, a.masks, false)
	for row := 0; row < len(a.choosing) && err == nil; row++ {
		q := a.choosing[row]
		a.choose(q, a.outputs(p, row, q.Legal).Scores)
	}
	return err
}

func (a *agent) choose(q agents.Question, logits []float32) {
	if a.temperature <= 0 {
		q.Action = q.Legal[policy.Best(logits)]
		return
	}
	a.probs = policy.Softmax(a.probs[:0], logits, a.temperature)
	q.Action = q.Legal[policy.Sample(a.probs, q.Rand)]
	for _, prob := range a.probs {
		q.Probs = append(q.Probs, float32(prob))
	}
}
