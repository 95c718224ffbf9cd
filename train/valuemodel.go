package train

import (
	"encoding/json"
	"sync"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/torch"
)

// shippedValueInit, as TD's Config.Init, names the value network that ships for the game.
const shippedValueInit = "value"

// denseRate is the share of the learning rate that all but the rows get. Each of their weights is in every gradient.
const denseRate = 0.2

// valueModel is the built-in ValueModel: the network of package value, which
// plays in plain Go, and whose updates libtorch works out.
type valueModel struct {
	*value.File
	// config gives the shape. Start spells it out if it was left to the default.
	config *Config
	// continues says how the network that it started from was trained.
	continues json.RawMessage

	values  value.Model
	learner torch.Learner
	// weights is the learner's, whose last layer also gives the luck head. The network shares all before that layer.
	weights []float32
	output  policy.Layer
	// outputWeights is a copy of that layer.
	outputWeights []float32
	// heads serve the learner's threads.
	heads sync.Pool
}

// chooseModel returns the function that frees the model, if it is the built-in one.
func (t *td) chooseModel() (release func(), _ error) {
	if t.Model != nil {
		return nil, usage.Errorf("td trains a network of afterstates; set ValueModel, and not Model")
	}
	if t.model = t.ValueModel; t.model != nil {
		return func() {}, nil
	}
	builtIn := &valueModel{config: &t.Config}
	t.model = builtIn
	return builtIn.close, nil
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
	network, err := m.firstNetwork(setup)
	if err != nil {
		return err
	}
	m.config.Features, m.config.Hidden = network.Inputs, []int{network.Card, network.Dense}
	spec, layers := setup.Game.Spec(), network.Layers()
	m.File = &value.File{Network: network, Game: spec.ID, GameName: spec.Name}
	if m.values, err = network.Model(setup.Game); err != nil {
		return err
	}
	// The last layer gives the head's weights for an unseen card, then the logit, and then nothing up to a width that the kernels take.
	m.output = policy.Layer{In: network.Dense, Out: network.Card + kernel.Lanes, Offset: layers[1].Offset}
	m.weights = m.widen(network.Weights)
	m.outputWeights, network.Weights = make([]float32, len(m.weights)-m.output.Offset), m.weights[:len(network.Weights)]
	m.heads.New = func() any { return m.newHead() }
	m.learner, err = torch.New(m.weights, []policy.Layer{layers[0], m.output}, torch.Options{Device: setup.Device, Threads: setup.Threads, Workers: setup.Workers})
	if err != nil {
		return err
	}
	return m.refresh()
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

func (m *valueModel) firstNetwork(setup Setup) (*value.Network, error) {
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
		return network, nil
	}
	parent, err := loadValueInit(setup.Game, setup.Init)
	if err != nil {
		return nil, err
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

func (m *valueModel) Values() value.Model { return m.values }

func (m *valueModel) Player() (agents.Player, error) {
	m.values.Digest = m.Digest()
	return m.values.Player(value.DefaultPositions), nil
}

func (m *valueModel) EncodePolicy(training string) ([]byte, error) {
	m.Training = training
	return m.Encode()
}

func (m *valueModel) State() (map[string]Tensor, error) {
	return learnerState(m.learner, len(m.weights))
}

func (m *valueModel) SetState(tensors map[string]Tensor) error {
	for name, tensor := range tensors {
		// A checkpoint of release 0.3.0 has no luck head.
		if len(tensor.Data) == len(m.Weights) {
			tensors[name] = Tensor{Shape: []int{len(m.weights)}, Data: m.widen(tensor.Data)}
		}
	}
	if err := setLearnerState(m.learner, len(m.weights), tensors); err != nil {
		return err
	}
	return m.refresh()
}

// refresh brings the network's weights up to the learner's.
func (m *valueModel) refresh() error {
	err := m.learner.Read(torch.State{Weights: m.weights})
	copy(m.outputWeights, m.weights[m.output.Offset:])
	for row := range m.Dense + 1 {
		m.Weights[m.output.Offset+row] = m.outputWeights[row*m.output.Out+m.Card]
	}
	m.Round()
	return err
}

func (m *valueModel) Step(adam Adam) (float64, error) {
	adam.SlowFrom, adam.SlowShare = m.Layers()[0].Offset, denseRate
	norm, err := m.learner.Step(adam)
	if err != nil {
		return 0, err
	}
	return norm, m.refresh()
}

func (m *valueModel) BackwardValues(steps []*ValueStep, _ uint64, loss Loss) error {
	batch := &valueBatch{model: m, steps: steps, byShown: make([]float32, 2*len(steps)*m.Card)}
	return m.learner.Backward(batch, func(i int, out, gradient Outputs) { batch.lossOf(i, out.Scores, gradient.Scores, loss) })
}
