package train

import (
	"sync"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
)

// shippedValueInit, as TD's Config.Init, names the value network that ships for the game.
const shippedValueInit = "value"

// denseRate is the share of the learning rate that all but the rows get. Each of their weights is in every gradient.
const denseRate = 0.2

// valueModel is the built-in ValueModel: the network of package value.
type valueModel struct {
	builtIn
	*value.File
	values value.Model
	// weights is the learner's, whose last layer also gives the luck head. The network shares all before that layer.
	weights []float32
	output  policy.Layer
	// outputWeights is a copy of that layer.
	outputWeights []float32
	// heads serve the learner's threads.
	heads sync.Pool
}

func loadValueInit(game env.Game, name string) (parent *value.File, err error) {
	if name == shippedValueInit {
		parent, err = catalog.ShippedValue(game)
	} else {
		parent, err = value.Load(name)
	}
	if err == nil {
		_, err = parent.Model(game)
	}
	if err != nil {
		return nil, usage.Errorf("`init`: %w", err)
	}
	return parent, nil
}

func (m *valueModel) Start(setup Setup) (err error) {
	if m.File, err = m.firstNetwork(setup); err != nil {
		return err
	}
	network, spec, layers := m.Network, setup.Game.Spec(), m.Layers()
	m.config.Features, m.config.Hidden = network.Inputs, []int{network.Card, network.Dense}
	m.Game, m.GameName = spec.ID, spec.Name
	if m.values, err = network.Model(setup.Game); err != nil {
		return err
	}
	// The last layer gives the head's weights for an unseen card, then the logit, and then nothing up to a width that the kernels take.
	m.output = policy.Layer{In: network.Dense, Out: network.Card + kernel.Lanes, Offset: layers[1].Offset}
	m.weights = m.widen(network.Weights)
	m.outputWeights, network.Weights = make([]float32, len(m.weights)-m.output.Offset), m.weights[:len(network.Weights)]
	m.heads.New = func() any { return m.newHead() }
	defer m.refresh()
	return m.startLearner(setup, m.weights, []policy.Layer{layers[0], m.output}, m.Training)
}

// widen gives numbers that are laid out as the network's weights a luck head of zeros.
func (m *valueModel) widen(narrow []float32) []float32 {
	wide := kernel.Aligned(m.output.BiasOffset() + m.output.Out)
	copy(wide, narrow[:m.output.Offset])
	for row, weight := range narrow[m.output.Offset:] {
		wide[m.output.Offset+row*m.output.Out+m.Card] = weight
	}
	return wide
}

func (m *valueModel) firstNetwork(setup Setup) (*value.File, error) {
	afterstates, err := env.FindAfterstates(setup.Game)
	if err != nil {
		return nil, err
	}
	shape, hidden := value.Shape{Card: 64, Dense: 32}, m.config.Hidden
	switch features := m.config.Features; {
	case features != "" && features != afterstates.Name:
		return nil, usage.Errorf("td reads this game by the inputs %s; leave out `features`", afterstates.Name)
	case len(hidden) == 2:
		shape = value.Shape{Card: hidden[0], Dense: hidden[1]}
	case hidden != nil:
		return nil, usage.Errorf("`hidden`: td needs two widths, such as 64,32")
	}
	if setup.Init == "" {
		network, err := value.NewNetwork(afterstates.InputSet, shape, uint64(setup.Seed))
		if err != nil {
			return nil, usage.Errorf("`hidden`: %w", err)
		}
		return &value.File{Network: network}, nil
	}
	parent, err := loadValueInit(setup.Game, setup.Init)
	if err != nil {
		return nil, err
	}
	if hidden != nil && shape != parent.Shape {
		return nil, usage.Mismatchf("`init` %s has the widths %d,%d; leave out `hidden`", setup.Init, parent.Card, parent.Dense)
	}
	return parent, nil
}

func (m *valueModel) Values() value.Model { return m.values }

func (m *valueModel) Player() (agents.Player, error) {
	m.values.Digest = m.Digest()
	return m.values.Player(value.DefaultPositions), nil
}

func (m *valueModel) EncodePolicy(training string) ([]byte, error) {
	m.Training = training
	return m.Encode()
}

func (m *valueModel) SetState(tensors map[string]Tensor) error {
	for name, tensor := range tensors {
		// A checkpoint of release 0.3.0 has no luck head.
		if len(tensor.Data) == len(m.Weights) {
			tensors[name] = Tensor{Shape: []int{len(m.weights)}, Data: m.widen(tensor.Data)}
		}
	}
	if err := m.builtIn.SetState(tensors); err != nil {
		return err
	}
	m.refresh()
	return nil
}

// refresh takes the network's own last layer out of the learner's, which has just replaced it.
func (m *valueModel) refresh() {
	copy(m.outputWeights, m.weights[m.output.Offset:])
	for row := range m.Dense + 1 {
		m.Weights[m.output.Offset+row] = m.outputWeights[row*m.output.Out+m.Card]
	}
	m.Round()
}

func (m *valueModel) Step(adam Adam) (float64, error) {
	defer m.refresh()
	adam.SlowFrom, adam.SlowShare = m.Layers()[0].Offset, denseRate
	return m.Learner.Step(adam)
}

func (m *valueModel) Backward(steps []*ValueStep, _ uint64, loss Loss) error {
	batch := &valueBatch{model: m, steps: steps, byShown: make([]float32, 2*len(steps)*m.Card)}
	return m.Learner.Backward(batch, func(i int, out, gradient Outputs) { batch.lossOf(i, out.Scores, gradient.Scores, loss) })
}
