package train

import (
	"context"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/torch"
)

// PPOConfig holds the settings of PPO.
type PPOConfig struct {
	Config

	Games       int `json:"games" range:"1 16384" help:"games played for each batch"`
	Replays     int `json:"replays" range:"0 256" help:"times that each deal is played; 0 means once for the value baseline, else 4 times"`
	Minibatches int `json:"minibatches" range:"1 4096" help:"updates in each pass over a batch"`
	Epochs      int `json:"epochs" range:"1 100" help:"passes over each batch"`

	Baseline    string  `json:"baseline" choices:"value group both" help:"what a return is compared with: value (the value head, with GAE), group (the deal's other replays) or both"`
	GroupShare  float64 `json:"group_share" range:"0 1" help:"with both baselines, the group's share of each advantage"`
	Gamma       float64 `json:"gamma" range:"0 1" help:"discount from one decision to the next, for GAE"`
	Lambda      float64 `json:"gae_lambda" range:"0 1" help:"GAE's lambda"`
	Consolation float64 `json:"consolation" range:"0 1" help:"a lost game earns this times its progress"`

	Clip         float64 `json:"clip" range:"0.001 10" help:"how far from 1 a ratio of probabilities is still rewarded"`
	ValueWeight  float64 `json:"value_weight" range:"0 1000" help:"weight of the value loss"`
	Entropy      float64 `json:"entropy" range:"0 10" help:"weight of the entropy bonus at the start"`
	FinalEntropy float64 `json:"final_entropy" range:"0 10" help:"its weight at the end"`
}

// DefaultPPO returns settings that learn both games quickly.
func DefaultPPO() PPOConfig {
	return PPOConfig{
		Config: defaultConfig(),
		Games:  128, Minibatches: 4, Epochs: 1,
		Baseline: "value", GroupShare: 0.25, Gamma: 1, Lambda: 0.88, Consolation: 0.2,
		Clip: 0.2, ValueWeight: 4, Entropy: 0.03, FinalEntropy: 0,
	}
}

// defaultSteps is the length of a run of PPO that is given neither steps nor a time.
const defaultSteps = 5_000_000

// PPO trains a policy by proximal policy optimisation (Schulman et al., 2017)
// on deals of the training split. If ctx ends, it saves and returns ctx's error.
func PPO(ctx context.Context, game env.Game, config PPOConfig, options Options) (Status, error) {
	if config.Steps == 0 && config.Time == 0 {
		config.Steps = defaultSteps
	}
	switch byValue := config.Baseline == "value"; {
	case config.Replays == 0 && byValue:
		config.Replays = 1
	case config.Replays == 0:
		config.Replays = 4
	case config.Replays == 1 && !byValue:
		return Status{}, usage.Errorf("--baseline %s compares replays of a deal, so it needs --replays 2 or more", config.Baseline)
	}
	s := &session{algorithm: "ppo", game: game, all: &config, Config: &config.Config, Options: options}
	if err := s.start(); err != nil {
		return Status{}, err
	}
	t := &ppo{session: s, config: &config, groups: make([]group, max(1, config.Games/config.Replays))}
	return s.run(ctx, t.batch)
}

type ppo struct {
	*session
	config *PPOConfig

	groups    []group
	decisions []*decision
	positions []env.Features
	terms     []ppoTerms
}

// batch plays some games and learns from them.
func (t *ppo) batch(ctx context.Context) (steps int64, err error) {
	if err := t.collect(ctx); err != nil {
		return 0, err
	}
	steps = t.judge()
	rng := t.rand(shuffleStream, 0)
	for range t.config.Epochs {
		shuffle(t.decisions, &rng)
		for minibatch := range evenParts(t.decisions, t.config.Minibatches) {
			if err := t.update(minibatch); err != nil {
				return 0, err
			}
		}
	}
	return steps, nil
}

// judge lists the batch's decisions with their advantages, and counts its steps.
func (t *ppo) judge() (steps int64) {
	c := t.config
	t.decisions = t.decisions[:0]
	for i := range t.groups {
		g := &t.groups[i]
		for j := range g.episodes {
			e := &g.episodes[j]
			e.estimate(c.Gamma, c.Lambda)
			steps += int64(e.steps)
			t.observe("charts/episodic_return", e.reward, 1)
			t.observe("charts/episodic_length", float64(e.steps), 1)
			t.observe("charts/win_rate", oneIf(e.won), 1)
		}
		switch {
		case c.Baseline == "both":
			g.compare(c.GroupShare)
		case c.Baseline == "group" && g.allEqual():
			continue
		case c.Baseline == "group":
			g.compare(1)
		}
		for _, e := range g.episodes {
			for k := range e.decisions {
				t.decisions = append(t.decisions, &e.decisions[k])
			}
		}
	}
	if spread := variance(t.decisions, func(d *decision) float64 { return d.target }); spread > 0 && c.Baseline != "group" {
		t.observe("losses/explained_variance", 1-variance(t.decisions, func(d *decision) float64 { return d.target - d.value })/spread, 1)
	}
	scale := 1 / math.Sqrt(variance(t.decisions, func(d *decision) float64 { return d.advantage })+1e-8)
	for _, d := range t.decisions {
		d.advantage *= scale
	}
	return steps
}

// update takes one step on a minibatch.
func (t *ppo) update(minibatch []*decision) error {
	t.positions, t.terms = t.positions[:0], slices.Grow(t.terms[:0], len(minibatch))[:len(minibatch)]
	for _, d := range minibatch {
		t.positions = append(t.positions, d.features)
	}
	loss := ppoLoss{
		clip: t.config.Clip, entropy: t.schedule(t.config.Entropy, t.config.FinalEntropy),
		value: t.config.ValueWeight * oneIf(t.config.Baseline != "group"), scale: 1 / float64(len(minibatch)),
	}
	err := t.descend(t.positions, func(i int, out, slope torch.Outputs) { t.terms[i] = loss.at(minibatch[i], out, slope) })
	if err != nil {
		return err
	}
	var sum ppoTerms
	for _, terms := range t.terms {
		sum = ppoTerms{sum.policy + terms.policy, sum.value + terms.value, sum.entropy + terms.entropy, sum.kl + terms.kl, sum.clipped + terms.clipped}
	}
	t.observe("losses/policy_loss", sum.policy, len(minibatch))
	t.observe("losses/entropy", sum.entropy, len(minibatch))
	t.observe("losses/approx_kl", sum.kl, len(minibatch))
	t.observe("losses/clipfrac", sum.clipped, len(minibatch))
	if loss.value > 0 {
		t.observe("losses/value_loss", sum.value, len(minibatch))
	}
	return t.checkFinite()
}

// ppoLoss is scale × (the clipped policy loss + value × the value loss − entropy × the entropy).
type ppoLoss struct{ clip, value, entropy, scale float64 }

// ppoTerms are the parts of one decision's loss, and two signs of how far the policy has moved.
type ppoTerms struct{ policy, value, entropy, kl, clipped float64 }

// at returns a decision's terms, and sets slope to the loss's derivatives.
func (l ppoLoss) at(d *decision, out, slope torch.Outputs) (terms ppoTerms) {
	var room [64]float64
	probs := policy.Softmax(room[:0], out.Scores, 1)
	logTotal := logSumExp(out.Scores, probs)
	for i, p := range probs {
		terms.entropy -= p * (float64(out.Scores[i]) - logTotal)
	}

	ratio := probs[d.action] / d.prob
	clipped := min(max(ratio, 1-l.clip), 1+l.clip)
	terms.policy = max(-d.advantage*ratio, -d.advantage*clipped)
	terms.kl, terms.clipped = ratio-1-math.Log(ratio), oneIf(ratio != clipped)
	// pull is the slope by the action's log-probability: none once clipping binds.
	pull := -d.advantage * ratio * oneIf(terms.policy == -d.advantage*ratio)
	for i, p := range probs {
		spread := p * (float64(out.Scores[i]) - logTotal + terms.entropy)
		slope.Scores[i] = flush(l.scale * (pull*(oneIf(i == d.action)-p) + l.entropy*spread))
	}

	miss := float64(out.Values[d.action]) - d.target
	terms.value = miss * miss / 2
	slope.Values[d.action] = flush(l.scale * l.value * miss)
	return terms
}
