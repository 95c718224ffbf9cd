//go:build torch

package autograd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/guard"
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
func NewValue(game env.Game, build func(*nn.Path) ValueModule, options Options) (_ *ValueModel, err error) {
	m := &ValueModel{}
	if m.weights, err = newWeights(game, build, options); err != nil {
		return nil, err
	}
	if m.afterstates, err = env.FindAfterstates(game); err != nil {
		return nil, err
	}
	m.reads = m.afterstates.Name
	if err := m.startChecked(m.Start, m.check); err != nil {
		return nil, err
	}
	return m, nil
}

// check tries the module on afterstates that are all padding.
func (m *ValueModel) check() error {
	steps := slices.Repeat([]*train.ValueStep{{Ends: make([]train.ValueEnd, 1)}}, checkedRows)
	return checkUse(func(training bool) error {
		_, _, err := m.forward(m.pad(steps), training)
		return err
	}, func() error { return m.BackwardValues(steps, 0, func(int, train.Outputs, train.Outputs) {}) })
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

func (m *ValueModel) forward(padded []int64, training bool) (tensor *ts.Tensor, logits []float32, _ error) {
	if m.module == nil {
		return nil, nil, usage.Errorf("the model is closed")
	}
	rows, inGuard := int64(len(padded)/m.size()), guard.NoGrad
	if training {
		inGuard = guard.Do
	}
	var refusal error
	err := inGuard(func() {
		inputs := m.upload(func(o *native.Ops) { o.Longs(padded, rows, int64(m.afterstates.Items), int64(m.afterstates.Facts())) })
		tensor = m.module.(ValueModule).Forward(inputs, training)
		inputs.MustDrop() // it is large, and the collector may be long in coming
		if got := shapeOf(tensor); !slices.Equal(got, []int64{rows}) && !slices.Equal(got, []int64{rows, 1}) {
			refusal = usage.Errorf("it returned logits of shape %v, want [%d] or [%d 1]: one for each afterstate", got, rows, rows)
			return
		}
		tensor = tensor.MustReshape([]int64{rows}, false)
		o := native.NewOps(m.device)
		defer o.Free()
		logits, refusal = download(o, handle(tensor), int(rows)), o.Err
	})
	if err = cmp.Or(err, refusal); err != nil {
		return nil, nil, fmt.Errorf("the model's Forward: %w", err)
	}
	return tensor, logits, nil
}

// BackwardValues implements train.ValueModel.
func (m *ValueModel) BackwardValues(steps []*train.ValueStep, seed uint64, loss train.Loss) error {
	return m.backwardInParts(len(steps), seed, func(low, high int) (func() (*ts.Tensor, error), error) {
		tensor, logits, err := m.forward(m.pad(steps[low:high]), true)
		return func() (*ts.Tensor, error) {
			byLogits := make([]float32, len(logits))
			for i, at := low, 0; i < high; i, at = i+1, at+len(steps[i].Ends) {
				ends := len(steps[i].Ends)
				loss(i, train.Outputs{Scores: logits[at:][:ends]}, train.Outputs{Scores: byLogits[at:][:ends]})
			}
			// The gradient of this sum by the logits is just the one that is wanted.
			flat, _, err := m.gradientOf(func() *ts.Tensor { return m.Tensor(byLogits).MustMul(tensor, true).MustSum(gotch.Float, true) })
			return flat, err
		}, err
	})
}

// Values implements train.ValueModel.
func (m *ValueModel) Values() value.Model {
	return value.Model{Game: m.game, Afterstates: m.afterstates, BatchSize: m.batchSize(), NewEvaluate: func() value.Evaluate {
		findLogits := value.Padded(m.afterstates.InputSet, m.batchSize(), func(padded []int64) ([]float32, error) {
			_, logits, err := m.forward(padded, false)
			return logits, err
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
