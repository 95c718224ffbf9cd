package agents

import "github.com/patience-rl/patience/env"

// Random returns the player that takes each legal action with equal chance.
func Random() Player { return Shared("random", random{}) }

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

// WithEpsilon returns a player that takes a uniformly random action in that
// share of its steps. Its Probs are those of the mixture.
func WithEpsilon(player Player, epsilon float64) Player {
	return Player{Name: player.Name, New: func() Agent { return &exploring{player.New(), epsilon} }}
}

type exploring struct {
	agent   Agent
	epsilon float64
}

func (e *exploring) Act(view env.View, rng *env.Rand, d *Decision) error {
	if err := e.agent.Act(view, rng, d); err != nil {
		return err
	}
	if len(d.Probs) == 0 {
		for _, action := range d.Legal {
			d.Probs = append(d.Probs, 0)
			if action == d.Action {
				d.Probs[len(d.Probs)-1] = 1
			}
		}
	}
	for i, prob := range d.Probs {
		// The conversion rounds the product, so no CPU fuses it with the sum.
		d.Probs[i] = float32(float64((1-e.epsilon)*float64(prob)) + e.epsilon/float64(len(d.Legal)))
	}
	if rng.Float64() < e.epsilon {
		d.Action = d.Legal[rng.IntN(len(d.Legal))]
	}
	return nil
}
