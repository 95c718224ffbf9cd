package value

import (
	"math"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
)

// Evaluator runs a network, on one goroutine. All but Logit is for a trainer.
type Evaluator struct {
	network *Network
	facts   []int
	inputs  env.Inputs
	sums    []int16
	units   [][kernel.DenseWidth]int32
	weighed []int32
}

// NewEvaluator returns one that uses the weights as they were last rounded.
func (n *Network) NewEvaluator(set env.InputSet) *Evaluator {
	var facts []int
	for _, group := range set.Groups {
		facts = append(facts, len(group.Facts))
	}
	return &Evaluator{
		network: n, facts: facts, inputs: set.NewInputs(), sums: make([]int16, n.Groups*n.Card),
		units: make([][kernel.DenseWidth]int32, len(n.blocks)), weighed: make([]int32, set.Items),
	}
}

func (e *Evaluator) evaluate(dst []float64, ends []env.Afterstate) error {
	for i, end := range ends {
		end.Inputs(e.inputs)
		dst[i] = FromLogit(end, e.Logit(e.inputs))
	}
	return nil
}

func (e *Evaluator) items(inputs env.Inputs, group int) kernel.Items {
	return kernel.Items{Rows: inputs[group], Facts: e.facts[group]}
}

// unseenItem returns the item of one unseen card.
func (e *Evaluator) unseenItem(inputs env.Inputs, card int) kernel.Items {
	items := e.items(inputs, 0)
	return kernel.Items{Rows: items.Rows[card*items.Facts:][:items.Facts], Facts: items.Facts}
}

// pool sets the sums of the groups, table after table.
func (e *Evaluator) pool(inputs env.Inputs) {
	level, sums := kernel.Best(), e.sums
	for _, table := range e.network.tables {
		for group := range inputs {
			level.Pool((*[kernel.PoolWidth]int16)(sums), table, e.items(inputs, group))
			sums = sums[kernel.PoolWidth:]
		}
	}
}

// Logit returns the network's output.
func (e *Evaluator) Logit(inputs env.Inputs) float32 {
	e.pool(inputs)
	total := e.network.bias
	for i := range e.network.blocks {
		b := &e.network.blocks[i]
		kernel.Best().Dense(&e.units[i], e.sums, b.matrix)
		for i, unit := range &e.units[i] {
			total += max(int64(unit)+b.bias[i], 0) * b.output[i]
		}
	}
	return float32(total) / (sumUnit * weightUnit)
}

// Units sets dst to the dense layer's output in the latest call of Logit.
func (e *Evaluator) Units(dst []float32) {
	for i := range dst {
		block, unit := i/kernel.DenseWidth, i%kernel.DenseWidth
		dst[i] = float32(max(int64(e.units[block][unit])+e.network.blocks[block].bias[unit], 0)) * (1.0 / sumUnit)
	}
}

// Embed sets dst to the input of the dense layer.
func (e *Evaluator) Embed(dst []float32, inputs env.Inputs) {
	e.pool(inputs)
	for i, sum := range e.sums {
		dst[i] = float32(sum) * (1.0 / groupUnit)
	}
}

// EmbedUnseen sets dst to one unseen card's part in its group's sum.
func (e *Evaluator) EmbedUnseen(dst []float32, inputs env.Inputs, card int) {
	var sum [kernel.PoolWidth]int16
	for t, table := range e.network.tables {
		kernel.Best().Pool(&sum, table, e.unseenItem(inputs, card))
		for i, x := range &sum {
			dst[t*kernel.PoolWidth+i] = float32(x) * (1.0 / groupUnit)
		}
	}
}

// WeighUnseen sets dst to the product of some weights with what EmbedUnseen gives for each card.
func (e *Evaluator) WeighUnseen(dst, weights []float32, inputs env.Inputs) {
	var whole [1][kernel.PoolWidth]int16
	clear(e.weighed)
	for t, table := range e.network.tables {
		kernel.Best().Round(whole[:], weights[t*kernel.PoolWidth:], weightUnit, math.MaxInt16)
		kernel.Best().Weigh(e.weighed, &whole[0], table, e.items(inputs, 0))
	}
	for i := range dst {
		dst[i] = float32(e.weighed[i]) * (1.0 / sumUnit)
	}
}

// Unembed adds to the rows' gradient, given the gradient by what Embed sets. It leaves
// out a factor of a quarter, which makes no difference to Adam.
func (e *Evaluator) Unembed(rowsGradient, gradient []float32, inputs env.Inputs) {
	for t := range e.network.tables {
		for group := range inputs {
			e.unpool(rowsGradient, gradient, t, e.items(inputs, group))
			gradient = gradient[kernel.PoolWidth:]
		}
	}
}

// UnembedUnseen does the same for EmbedUnseen.
func (e *Evaluator) UnembedUnseen(rowsGradient, gradient []float32, inputs env.Inputs, card int) {
	for t := range e.network.tables {
		e.unpool(rowsGradient, gradient[t*kernel.PoolWidth:], t, e.unseenItem(inputs, card))
	}
}

func (e *Evaluator) unpool(rowsGradient, gradient []float32, t int, items kernel.Items) {
	kernel.Best().Unpool(rowsGradient[t*e.network.Rows*kernel.PoolWidth:], (*[kernel.PoolWidth]float32)(gradient), e.network.tables[t], items)
}
