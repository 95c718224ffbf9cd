package agents

import (
	"io"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// WithEpsilon returns a player that takes a uniformly random action in that
// share of its steps. Its Probs are those of the mixture.
func WithEpsilon(player Player, epsilon float64) Player {
	mixed := player
	if player.Digest != "" {
		mixed.Digest = result.Digest(player.Digest, "epsilon", epsilon)
	}
	mixed.New = func() Agent {
		e := &exploring{player.New(), epsilon}
		if batched, ok := e.agent.(BatchAgent); ok {
			return &exploringBatch{e, batched}
		}
		return e
	}
	return mixed
}

type exploring struct {
	agent   Agent
	epsilon float64
}

func (e *exploring) Act(view env.View, rng *env.Rand, d *Decision) error {
	if err := e.agent.Act(view, rng, d); err != nil {
		return err
	}
	e.mix(rng, d)
	return nil
}

func (e *exploring) mix(rng *env.Rand, d *Decision) {
	if len(d.Probs) == 0 {
		d.Probs = append(d.Probs, make([]float32, len(d.Legal))...)
		if taken := slices.Index(d.Legal, d.Action); taken >= 0 {
			d.Probs[taken] = 1
		}
	}
	for i, prob := range d.Probs {
		// The conversion rounds the product, so no CPU fuses it with the sum.
		d.Probs[i] = float32(float64((1-e.epsilon)*float64(prob)) + e.epsilon/float64(len(d.Legal)))
	}
	if rng.Float64() < e.epsilon {
		d.Action = d.Legal[rng.IntN(len(d.Legal))]
	}
}

func (e *exploring) Close() error { return Close(e.agent) }

type exploringBatch struct {
	*exploring
	batched BatchAgent
}

func (e *exploringBatch) BatchSize() int { return e.batched.BatchSize() }

func (e *exploringBatch) ActBatch(questions []Question) error {
	if err := e.batched.ActBatch(questions); err != nil {
		return err
	}
	for _, q := range questions {
		// A game that waits draws nothing, so that its luck does not depend on how long.
		if !q.Wait {
			e.mix(q.Rand, q.Decision)
		}
	}
	return nil
}

// Close closes an agent, if it needs that.
func Close(agent Agent) error {
	if closer, ok := agent.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
