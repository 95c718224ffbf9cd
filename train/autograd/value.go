//go:build torch

package autograd

import (
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/internal/native"
)

// ValueModule is a network that values afterstates. Several goroutines may call Forward at once.
type ValueModule interface {
	// Forward takes int64 of shape [afterstates, items, facts]: rows of an embedding table with
	// env.InputSet.Rows + 1 of them, of which row 0 is padding. It returns a logit for each afterstate,
	// of shape [afterstates] or [afterstates, 1]. In a game for the win, that is the log-odds of a win.
	Forward(inputs *ts.Tensor, train bool) (logits *ts.Tensor)
}

// ValueModel is to a ValueModule what Model is to a Module. It implements train.ValueModel.
type ValueModel struct {
	weights
	afterstates env.Afterstates
}

// NewValue is New for a ValueModule.
func NewValue(game env.Game, build func(*nn.Path) ValueModule, options Options) (*ValueModel, error) {
	if game == nil || build == nil || options.BatchSize < 0 {
		return nil, errNoModule
	}
	afterstates, err := env.FindAfterstates(game)
	if err != nil {
		return nil, err
	}
	m := &ValueModel{weights{game: game, spec: game.Spec(), reads: afterstates.Name, options: options}, afterstates}
	m.build = func(path *nn.Path) any { return build(path) }
	padding := make([]int64, checkedRows*m.size())
	if err := m.open(func(training bool) (pass, error) { return m.forward(padding, training) }); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *ValueModel) size() int { return m.afterstates.Items * m.afterstates.Facts() }

func (m *ValueModel) pad(steps []*train.ValueStep) []int64 {
	padded := make([]int64, 0, 2*len(steps)*m.size())
	for _, step := range steps {
		for _, end := range step.Ends {
			padded = padded[:len(padded)+m.size()]
			env.PadInputs(padded[len(padded)-m.size():], m.afterstates.InputSet, end.Inputs)
		}
	}
	return padded
}

func (m *ValueModel) forward(padded []int64, training bool) (p pass, _ error) {
	rows := int64(len(padded) / m.size())
	err := m.run(training, func(o *native.Ops) {
		inputs := handOver(o, o.Longs(padded, rows, int64(m.afterstates.Items), int64(m.afterstates.Facts())))
		defer inputs.MustDrop() // it is large, and the collector may be long in coming
		p.logits = readOutput(o, m.module.(ValueModule).Forward(inputs, training), "logits", "afterstate", rows)
	})
	return p, err
}

// Backward implements train.ValueModel.
func (m *ValueModel) Backward(steps []*train.ValueStep, seed uint64, loss train.Loss) error {
	forward := func(low, high int) (pass, error) { return m.forward(m.pad(steps[low:high]), true) }
	return m.backwardInParts(len(steps), seed, forward, func(p pass, low, high int) {
		first := 0
		for i, step := range steps[low:high] {
			end := first + len(step.Ends)
			loss(low+i, train.Outputs{Scores: p.logits.numbers[first:end]}, train.Outputs{Scores: p.logits.gradient[first:end]})
			first = end
		}
	})
}

// Values implements train.ValueModel.
func (m *ValueModel) Values() value.Model {
	return value.Model{Game: m.game, Afterstates: m.afterstates, BatchSize: m.batchSize(), NewEvaluate: func() value.Evaluate {
		findLogits := value.Padded(m.afterstates.InputSet, m.batchSize(), func(padded []int64) ([]float32, error) {
			p, err := m.forward(padded, false)
			return p.logits.numbers, err
		})
		return func(dst []float64, ends []env.Afterstate) error {
			err := findLogits(dst, ends)
			for i, end := range ends {
				dst[i] = value.FromLogit(end, float32(dst[i]))
			}
			return err
		}
	}}
}

// Guide returns the weights as they are, as a model that can lead the search.
func (m *ValueModel) Guide() (value.Model, error) {
	file, err := m.EncodePolicy("")
	guide := m.Values()
	guide.Digest = result.Digest(file, m.batchSize())
	return guide, err
}

// Player implements train.Trainable. It takes the line whose afterstate is worth most.
func (m *ValueModel) Player() (agents.Player, error) {
	guide, err := m.Guide()
	player := guide.Player(value.DefaultPositions)
	player.Name = "model"
	return player, err
}
