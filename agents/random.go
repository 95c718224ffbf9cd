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
	if n < len(evenChances) && cap(d.Probs) >= len(evenChances[0]) {
		// One fixed-size copy, as a loop's exit would be mispredicted.
		*(*[8]float32)(d.Probs[:8]) = evenChances[n]
		d.Probs = d.Probs[:n]
		return nil
	}
	for range n {
		d.Probs = append(d.Probs, 1/float32(n))
	}
	return nil
}

var evenChances = func() (rows [9][8]float32) {
	for n := range rows {
		for i := range n {
			rows[n][i] = 1 / float32(n)
		}
	}
	return rows
}()
