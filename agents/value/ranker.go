package value

import (
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env/klondike/lines"
)

// Ranker values the lines of a position, on one goroutine.
type Ranker struct {
	// Lister holds the lines of the latest position.
	lines.Lister
	Evaluator
	logits []float32
	end    lines.Position
}

// NewRanker returns one that uses the weights as they were last rounded.
func (n *Network) NewRanker() *Ranker { return &Ranker{Evaluator: n.Evaluator()} }

const (
	// certain is the log-odds of a line that wins, and its negative that of having no line.
	certain = 30
	// goodEnough is the log-odds at which no longer line is looked at.
	goodEnough = 6
)

// Logits returns the log-odds of a win for each of a position's lines, as far
// as the first that is good enough. They last until the next call.
func (r *Ranker) Logits(p *lines.Position, width lines.Width) []float32 {
	r.logits = r.logits[:0]
	for i := range r.List(p, width) {
		logit := float32(certain)
		if r.End(i, &r.end); !r.end.Won() {
			logit = r.Logit(&r.end)
		}
		if r.logits = append(r.logits, logit); logit >= goodEnough {
			break
		}
	}
	return r.logits
}

// Best returns the log-odds of the best of some lines, which may be none.
func Best(logits []float32) float32 {
	if len(logits) == 0 {
		return -certain
	}
	return slices.Max(logits)
}

// Chance turns log-odds into a probability.
func Chance(logit float32) float64 {
	var room [2]float64
	return policy.Softmax(room[:0], []float32{logit, 0}, 1)[0]
}

// ChanceAfter returns the chance of the best line that follows the end of another, if that turns a card.
func (r *Ranker) ChanceAfter(end *lines.Position, card uint8, width lines.Width) float64 {
	next := *end
	next.Turn(card)
	return Chance(Best(r.Logits(&next, width)))
}
