package agents

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// Random returns the player that takes each legal action with equal chance.
func Random() Player {
	return Player{Name: "random", Kind: "random", New: func() Agent { return random{} }, Digest: result.Digest("random", 1)}
}

type random struct{}

func (random) Act(_ env.View, rng *env.Rand, d *Decision) error {
	n := len(d.Legal)
	d.Action = d.Legal[rng.IntN(n)]
	for range n {
		d.Probs = append(d.Probs, 1/float32(n))
	}
	return nil
}
