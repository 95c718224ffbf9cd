package train

import (
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
)

// luckHead runs the built-in value network as training has it, on one goroutine. The head
// predicts how an unseen card would change the logit if it showed: by the product of that
// card's item with some more outputs of the last layer. No file keeps it.
type luckHead struct {
	*value.Evaluator
	model *valueModel
	facts int

	units, outputs, changes []float32
	active                  []uint16
	out, gradient           [2][2]float32
}

// luckScale suits the head's first steps to the learning rate.
const luckScale = 2

func (m *valueModel) newHead() *luckHead {
	set := m.values.Afterstates.InputSet
	return &luckHead{
		Evaluator: m.NewEvaluator(set), model: m, facts: len(set.Groups[0].Facts), active: make([]uint16, m.Dense),
		units: make([]float32, m.Dense), outputs: make([]float32, m.output.Out), changes: make([]float32, set.Items),
	}
}

// predict returns an afterstate's share of its span, and appends that share after each unseen card.
func (h *luckHead) predict(dst []float64, inputs env.Inputs) (share float64, byCard []float64) {
	logit, level := h.Logit(inputs), kernel.Best()
	h.Units(h.units)
	last := h.model.outputWeights
	level.AddScaledRows(h.outputs, last[len(last)-len(h.outputs):], last, level.Positive(h.active, h.units), h.units)
	changes := h.changes[:len(inputs[0])/h.facts]
	h.WeighUnseen(changes, h.outputs, inputs)
	for _, change := range changes {
		dst = append(dst, roughSigmoid(logit+luckScale*change))
	}
	return value.Sigmoid(logit), dst
}

// The head's predictions are many, and need not be exact.
const sigmoidRange, sigmoidSteps = 16, 64

var sigmoids = func() (table [2*sigmoidRange*sigmoidSteps + 1]float64) {
	for i := range table {
		table[i] = value.Sigmoid(float32(i)/sigmoidSteps - sigmoidRange)
	}
	return table
}()

func roughSigmoid(logit float32) float64 {
	return sigmoids[min(max(int((logit+sigmoidRange)*sigmoidSteps+0.5), 0), len(sigmoids)-1)]
}

// valueBatch is a torch.Batch. Its first layer uses the rounded weights, as play does.
type valueBatch struct {
	model *valueModel
	steps []*ValueStep
	// byShown has room for two ends of each step: the gradient by the item of the card that showed.
	byShown []float32
}

func (b *valueBatch) Len() int          { return len(b.steps) }
func (b *valueBatch) Choices(i int) int { return len(b.steps[i].Ends) }

// eachEnd gives each of a step's ends its part of some numbers.
func (b *valueBatch) eachEnd(i int, all []float32, visit func(h *luckHead, j int, end *ValueEnd, part []float32)) {
	head, ends := b.model.heads.Get().(*luckHead), b.steps[i].Ends
	defer b.model.heads.Put(head)
	width := len(all) / len(ends)
	for j := range ends {
		visit(head, j, &ends[j], all[j*width:][:width])
	}
}

func (b *valueBatch) byShownOf(i, j int) []float32 {
	return b.byShown[(2*i+j)*b.model.Card:][:b.model.Card]
}

func (b *valueBatch) Embed(sums, _ []float32, i int) {
	b.eachEnd(i, sums, func(h *luckHead, j int, end *ValueEnd, part []float32) {
		h.Embed(part, end.Inputs)
		if end.Shown >= 0 {
			// The item waits in the place of its gradient.
			h.EmbedUnseen(b.byShownOf(i, j), end.Inputs, end.Shown)
		}
	})
}

// lossOf turns the last layer's outputs into a logit and a luck logit for each end, and their gradient back.
func (b *valueBatch) lossOf(i int, outputs, gradient []float32, loss Loss) {
	h, ends, card, width := b.model.heads.Get().(*luckHead), len(b.steps[i].Ends), b.model.Card, b.model.output.Out
	defer b.model.heads.Put(h)
	h.out, h.gradient = [2][2]float32{}, [2][2]float32{}
	for j := range ends {
		own := outputs[j*width:][:width]
		h.out[0][j] = own[card]
		if b.steps[i].Ends[j].Shown >= 0 {
			h.out[1][j] = luckScale * dot(b.byShownOf(i, j), own)
		}
	}
	loss(i, Outputs{Scores: h.out[0][:ends], Values: h.out[1][:ends]}, Outputs{Scores: h.gradient[0][:ends], Values: h.gradient[1][:ends]})
	for j := range ends {
		own, byOwn, item := outputs[j*width:][:width], gradient[j*width:][:width], b.byShownOf(i, j)
		byOwn[card] = h.gradient[0][j]
		byLuck := luckScale * h.gradient[1][j]
		for k, x := range item {
			byOwn[k], item[k] = byLuck*x, byLuck*own[k]
		}
	}
}

func dot(a, b []float32) float32 {
	var even, odd float32
	for i := 0; i+1 < len(a); i += 2 {
		even, odd = even+a[i]*b[i], odd+a[i+1]*b[i+1]
	}
	return even + odd
}

func (b *valueBatch) Unembed(tableGradient, gradient []float32, i int) {
	b.eachEnd(i, gradient, func(h *luckHead, j int, end *ValueEnd, part []float32) {
		h.Unembed(tableGradient, part, end.Inputs)
		if end.Shown >= 0 {
			h.UnembedUnseen(tableGradient, b.byShownOf(i, j), end.Inputs, end.Shown)
		}
	})
}
