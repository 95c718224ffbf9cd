package policy

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// agent plays a Model.
type agent struct {
	score       Score
	temperature float64

	positions []Position
	probs     []float64
}

func (a *agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return a.answer([]agents.Question{{View: view, Rand: rng, Decision: d}})
}

// answer asks the model only where there is a choice.
func (a *agent) answer(questions []agents.Question) error {
	asked := 0
	for _, q := range questions {
		q.Action = q.Legal[0]
		if len(q.Legal) > 1 {
			a.positions[asked].View = q.View
			a.positions[asked].Legal = q.Legal
			asked++
		}
	}
	if asked == 0 {
		return nil
	}
	scored := a.positions[:asked]
	if err := a.score(scored); err != nil {
		return err
	}
	for _, q := range questions {
		if len(q.Legal) > 1 {
			a.choose(q, scored[0].Logits)
			scored = scored[1:]
		}
	}
	return nil
}

func (a *agent) choose(q agents.Question, logits []float32) {
	if a.temperature <= 0 {
		q.Action = q.Legal[Best(logits)]
		return
	}
	a.probs = Softmax(a.probs[:0], logits, a.temperature)
	q.Action = q.Legal[Sample(a.probs, q.Rand)]
	for _, prob := range a.probs {
		q.Probs = append(q.Probs, float32(prob))
	}
}
