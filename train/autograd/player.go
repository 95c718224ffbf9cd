//go:build torch

package autograd

import (
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/internal/result"
)

// Player implements train.Trainable. It takes the legal action with the highest logit.
func (m *Model) Player() (agents.Player, error) { return m.Sampler(0) }

// Sampler is Player, but above temperature 0 it samples from the softmax of the logits divided by that.
func (m *Model) Sampler(temperature float64) (agents.Player, error) {
	weights, err := m.EncodePolicy("")
	player := m.policy("").Player(temperature)
	player.Name, player.Digest = "model", result.Digest(weights, max(temperature, 0), m.batchSize())
	return player, err
}

// Policy returns the weights as they are, as a model that can guide the search.
func (m *Model) Policy() (policy.Model, error) {
	weights, err := m.EncodePolicy("")
	return m.policy(result.Digest(weights, m.batchSize())), err
}

func (m *Model) policy(digest string) policy.Model {
	return policy.Model{Digest: digest, BatchSize: m.batchSize(), HasValue: true, NewScore: func(batchSize int) policy.Score {
		b, rows := &batch{Model: m}, min(batchSize, m.batchSize())
		return func(positions []policy.Position) error {
			for part := range slices.Chunk(positions, rows) {
				if err := b.score(part, rows); err != nil {
					return err
				}
			}
			return nil
		}
	}}
}

// score always runs that many rows, as a product's last bits depend on its size.
// Those that it has no position for repeat the first.
func (b *batch) score(positions []policy.Position, rows int) error {
	b.resize(rows)
	for row, p := range positions {
		b.encode(p.View, b.set(row, p.Legal))
	}
	for row := len(positions); row < rows; row++ {
		copy(b.set(row, positions[0].Legal), b.observations)
	}
	outputs, err := b.forward(b.observations, b.masks, false)
	for row := 0; row < len(positions) && err == nil; row++ {
		p := &positions[row]
		p.Logits = append(p.Logits[:0], b.outputs(outputs, row, p.Legal).Scores...)
		p.Value = outputs.values[row]
	}
	return err
}
