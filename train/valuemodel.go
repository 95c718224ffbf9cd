package train

import (
	"encoding/json"
	"sync"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/torch"
)

// valueModel is the Trainable of TD: the network of package value, which plays
// in plain Go, and whose updates libtorch works out.
type valueModel struct {
	*value.Model
	// config gives the shape. Start spells it out if it was left to the default.
	config *Config
	// continues says how the network that it started from was trained.
	continues json.RawMessage

	game    env.Game
	learner torch.Learner
	// evaluators serve the learner's threads.
	evaluators sync.Pool
}

func (m *valueModel) Start(setup Setup) (err error) {
	c := m.config
	if c.Model != nil || c.Features != "" && c.Features != lines.InputsName {
		return usage.Errorf("td trains only its own network, on the inputs %s; leave out `features`", lines.InputsName)
	}
	network, err := m.firstNetwork(setup)
	if err != nil {
		return err
	}
	c.Features, c.Hidden = lines.InputsName, []int{network.Card, network.Dense}
	spec := setup.Game.Spec()
	m.game, m.Model = setup.Game, &value.Model{Network: network, Game: spec.ID, GameName: spec.Name}
	m.evaluators.New = func() any { return new(network.Evaluator()) }
	m.learner, err = torch.New(network.Weights, network.Layers(), torch.Options{Device: setup.Device, Threads: setup.Threads, Workers: setup.Workers})
	return err
}

func (m *valueModel) firstNetwork(setup Setup) (*value.Network, error) {
	shape, hidden := value.Shape{Card: 64, Dense: 32}, m.config.Hidden
	if len(hidden) == 2 {
		shape = value.Shape{Card: hidden[0], Dense: hidden[1]}
	} else if hidden != nil {
		return nil, usage.Errorf("`hidden`: td needs two widths, such as 64,32")
	}
	if setup.Init == "" {
		network, err := value.NewNetwork(shape, uint64(setup.Seed))
		if err != nil {
			return nil, usage.Errorf("`hidden`: %w", err)
		}
		return network, nil
	}
	parent, err := value.Load(setup.Init)
	if err != nil {
		return nil, usage.Errorf("`init`: %w", err)
	}
	if hidden != nil && shape != parent.Shape {
		return nil, usage.Mismatchf("`init` %s has the widths %d,%d; leave out `hidden`", setup.Init, parent.Card, parent.Dense)
	}
	if json.Valid([]byte(parent.Training)) {
		m.continues = json.RawMessage(parent.Training)
	}
	return parent.Network, nil
}

func (m *valueModel) close() {
	if m.learner != nil {
		m.learner.Close()
	}
}

func (m *valueModel) Player() (agents.Player, error) {
	return m.Network.Player(m.game, value.DefaultPositions)
}

func (m *valueModel) EncodePolicy(training string) ([]byte, error) {
	m.Training = training
	return m.Encode()
}

func (m *valueModel) State() (map[string]Tensor, error) {
	return learnerState(m.learner, len(m.Weights))
}

func (m *valueModel) SetState(tensors map[string]Tensor) error {
	if err := setLearnerState(m.learner, len(m.Weights), tensors); err != nil {
		return err
	}
	return m.refresh()
}

// refresh brings the network's weights up to the learner's.
func (m *valueModel) refresh() error {
	err := m.learner.Read(torch.State{Weights: m.Weights})
	m.Round()
	return err
}

func (m *valueModel) Step(adam Adam) (float64, error) {
	norm, err := m.learner.Step(adam)
	if err != nil {
		return 0, err
	}
	return norm, m.refresh()
}

func (m *valueModel) backward(steps []*comparison, loss Loss) error {
	return m.learner.Backward(valueBatch{m, steps}, loss)
}

// valueBatch is a torch.Batch. Its first layer uses the rounded weights, as play does.
type valueBatch struct {
	model *valueModel
	steps []*comparison
}

func (b valueBatch) Len() int          { return len(b.steps) }
func (b valueBatch) Choices(i int) int { return len(b.steps[i].ends) }

func (b valueBatch) Embed(sums, _ []float32, i int) {
	b.eachEnd(i, sums, (*value.Evaluator).Embed)
}

func (b valueBatch) Unembed(tableGradient, gradient []float32, i int) {
	b.eachEnd(i, gradient, func(e *value.Evaluator, part []float32, end *lines.Position) { e.Unembed(tableGradient, part, end) })
}

// eachEnd gives each of a step's ends its part of some numbers.
func (b valueBatch) eachEnd(i int, all []float32, visit func(*value.Evaluator, []float32, *lines.Position)) {
	evaluator, ends := b.model.evaluators.Get().(*value.Evaluator), b.steps[i].ends
	defer b.model.evaluators.Put(evaluator)
	width := len(all) / len(ends)
	for j := range ends {
		visit(evaluator, all[j*width:][:width], &ends[j])
	}
}
