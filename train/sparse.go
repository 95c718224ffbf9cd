package train

import (
	"cmp"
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

// sparseModel is the built-in Model: the network of package policy.
type sparseModel struct {
	builtIn
	game      env.Game
	features  env.FeatureSet
	policy    *policy.Policy
	positions []env.Features
}

// model returns the Model that PPO or cloning trains.
func (c *Config) model() Model {
	if c.Model != nil {
		return c.Model
	}
	return &sparseModel{builtIn: builtIn{config: c}}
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
	m.game = setup.Game
	if setup.Init == "" {
		err = m.newPolicy(setup.Seed)
	} else {
		err = m.inherit(setup)
	}
	if err != nil {
		return err
	}
	return m.startLearner(setup, m.policy.Weights, m.policy.Layers()[1:], m.policy.Training)
}

// inherit starts from the policy that Init names.
func (m *sparseModel) inherit(setup Setup) error {
	parent, err := loadInit(m.game, setup.Init)
	if err != nil {
		return err
	}
	setup.Note(parent.Note(m.game))
	m.config.inheritShape(parent.Features, parent.Hidden)
	if err := m.newPolicy(setup.Seed); err != nil {
		return err
	}
	m.policy.Training = parent.Training
	if parent.Features == m.features.Name || parent.Features == m.features.Extends {
		err = m.policy.Inherit(parent.Network)
	} else {
		err = fmt.Errorf("it has the inputs %s, which %s does not extend", parent.Features, m.features.Name)
	}
	if err != nil {
		return usage.Mismatchf("`init` %s: %w; leave out `features` and `hidden`", setup.Init, err)
	}
	return nil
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

func (m *sparseModel) Player() (agents.Player, error) { return m.policy.Player(m.game, 0) }

func (m *sparseModel) EncodePolicy(training string) ([]byte, error) {
	m.policy.Training = training
	return m.policy.Encode()
}

func (m *sparseModel) Backward(inputs []*Input, _ uint64, loss Loss) error {
	m.positions = m.positions[:0]
	for _, input := range inputs {
		m.positions = append(m.positions, input.Features)
	}
	return m.Learner.Backward(torch.Sparse(m.positions), loss)
}

func (m *sparseModel) NewPredictor() Predictor {
	return sparsePredictor{m.features, m.policy.NewScorer(m.features)}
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
