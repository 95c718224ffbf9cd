//go:build torch

package autograd

import (
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/train"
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
	return policy.Model{Digest: digest, BatchSize: m.batchSize(), HasValue: true, NewScore: m.newScore}
}

// newScore always runs that many rows, as a product's last bits depend on its size.
// Those that it has no position for repeat the first.
func (m *Model) newScore(rows int) policy.Score {
	b, read := &batch{Model: m}, make([]train.Input, rows)
	return func(positions []policy.Position) error {
		inputs := slices.Repeat([]*train.Input{&read[0]}, rows)
		for row, p := range positions {
			inputs[row], read[row].Legal = &read[row], p.Legal
			b.Read(p.View, inputs[row])
		}
		outputs, err := b.forwardInputs(inputs, false)
		if err != nil {
			return err
		}
		for row := range positions {
			p := &positions[row]
			p.Logits = append(p.Logits[:0], b.outputs(outputs, row, p.Legal).Scores...)
			p.Value = outputs.values.numbers[row]
		}
		return nil
	}
}
