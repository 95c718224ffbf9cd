package train

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/torch"
)

// shippedInit, as Config.Init, names the policy that ships for the game.
const shippedInit = "policy"

// defaultHidden is the shape of a network that Config does not give one.
var defaultHidden = []int{64, 32}

// sparseModel is the built-in Model: the network of package policy, which
// plays in plain Go, and whose updates libtorch works out.
type sparseModel struct {
	// config gives the inputs and the shape. Start spells out those left to defaults.
	config *Config
	// continues says how the policy that it started from was trained.
	continues json.RawMessage

	game     env.Game
	features env.FeatureSet
	policy   *policy.Policy
	learner  torch.Learner
	// stale says that the learner's weights are newer than the policy's.
	stale     bool
	positions []env.Features
}

func loadInit(game env.Game, name string) (parent *policy.Policy, err error) {
	if name == shippedInit {
		parent, err = catalog.Shipped(game)
	} else {
		parent, err = policy.Load(name)
	}
	if err == nil {
		_, err = parent.FeatureSet(game)
	}
	if err != nil {
		return nil, usage.Errorf("`init`: %w", err)
	}
	return parent, nil
}

func (m *sparseModel) Start(setup Setup) (err error) {
	c := m.config
	m.game = setup.Game
	var parent *policy.Policy
	if setup.Init != "" {
		if parent, err = loadInit(m.game, setup.Init); err != nil {
			return err
		}
		setup.Note(parent.Note(m.game))
		c.inheritShape(parent.Features, parent.Hidden)
	}
	if err := m.newPolicy(setup.Seed); err != nil {
		return err
	}
	if parent != nil {
		if err := m.inherit(parent); err != nil {
			return usage.Mismatchf("`init` %s: %w; leave out `features` and `hidden`", setup.Init, err)
		}
	}
	m.learner, err = torch.New(m.policy.Weights, m.policy.Layers()[1:], torch.Options{Device: setup.Device, Threads: setup.Threads, Workers: setup.Workers})
	return err
}

func (m *sparseModel) inherit(parent *policy.Policy) error {
	if parent.Features != m.features.Name && parent.Features != m.features.Extends {
		return fmt.Errorf("it has the inputs %s, which %s does not extend", parent.Features, m.features.Name)
	}
	if json.Valid([]byte(parent.Training)) {
		m.continues = json.RawMessage(parent.Training)
	}
	return m.policy.Inherit(parent.Network)
}

func (m *sparseModel) newPolicy(seed int64) (err error) {
	c := m.config
	if m.features, err = env.FindFeatureSet(m.game, cmp.Or(c.Features, env.DefaultFeatures)); err != nil {
		return usage.Errorf("`features`: %w", err)
	}
	c.Features = m.features.Name
	if c.Hidden == nil {
		c.Hidden = defaultHidden
	}
	network, err := policy.NewNetwork(policy.Shape{Inputs: m.features.Size, Hidden: c.Hidden}, uint64(seed))
	if err != nil {
		return usage.Errorf("`hidden`: %w", err)
	}
	spec := m.game.Spec()
	m.policy = &policy.Policy{Network: network, Game: spec.ID, GameName: spec.Name, Features: c.Features, ActionSet: spec.ActionSet}
	return nil
}

func (m *sparseModel) close() {
	if m.learner != nil {
		m.learner.Close()
	}
}

// refresh brings the policy's weights up to the learner's.
func (m *sparseModel) refresh() error {
	if !m.stale {
		return nil
	}
	m.stale = false
	return m.learner.Read(torch.State{Weights: m.policy.Weights})
}

func (m *sparseModel) Player() (agents.Player, error) {
	if err := m.refresh(); err != nil {
		return agents.Player{}, err
	}
	return m.policy.Player(m.game, 0)
}

func (m *sparseModel) EncodePolicy(training string) ([]byte, error) {
	if err := m.refresh(); err != nil {
		return nil, err
	}
	m.policy.Training = training
	return m.policy.Encode()
}

func (m *sparseModel) State() (map[string]Tensor, error) {
	return learnerState(m.learner, len(m.policy.Weights))
}

func (m *sparseModel) SetState(tensors map[string]Tensor) error {
	m.stale = true
	return setLearnerState(m.learner, len(m.policy.Weights), tensors)
}

// learnerState returns the state of a learner with that many weights.
func learnerState(learner torch.Learner, size int) (map[string]Tensor, error) {
	state := torch.State{Weights: make([]float32, size), Mean: make([]float32, size), Square: make([]float32, size)}
	flat := func(data []float32) Tensor { return Tensor{Shape: []int{size}, Data: data} }
	return map[string]Tensor{"weights": flat(state.Weights), "adam.mean": flat(state.Mean), "adam.square": flat(state.Square)}, learner.Read(state)
}

func setLearnerState(learner torch.Learner, size int, tensors map[string]Tensor) error {
	want, err := learnerState(learner, size)
	if err == nil {
		err = CheckState(tensors, want)
	}
	if err != nil {
		return err
	}
	return learner.Write(torch.State{Weights: tensors["weights"].Data, Mean: tensors["adam.mean"].Data, Square: tensors["adam.square"].Data})
}

func (m *sparseModel) Backward(inputs []*Input, _ uint64, loss Loss) error {
	m.positions = m.positions[:0]
	for _, input := range inputs {
		m.positions = append(m.positions, input.Features)
	}
	return m.learner.Backward(torch.Sparse(m.positions), loss)
}

func (m *sparseModel) Step(adam Adam) (float64, error) {
	m.stale = true
	return m.learner.Step(adam)
}

func (m *sparseModel) Predictors() (func() Predictor, error) {
	return func() Predictor { return sparsePredictor{m.features, m.policy.NewScorer(m.features)} }, m.refresh()
}

type sparsePredictor struct {
	features env.FeatureSet
	scorer   *policy.Scorer
}

// BatchSize is 1: this network is quickest on a position that is still in the cache.
func (sparsePredictor) BatchSize() int { return 1 }

func (p sparsePredictor) Read(view env.View, dst *Input) bool {
	p.features.Fill(view, dst.Legal, &dst.Features)
	return len(dst.Features.Index) > 0
}

func (p sparsePredictor) Predict(inputs []*Input, each func(int, Outputs)) error {
	for i, input := range inputs {
		scores, values := p.scorer.ScoreFeatures(&input.Features)
		each(i, Outputs{Scores: scores, Values: values})
	}
	return nil
}
