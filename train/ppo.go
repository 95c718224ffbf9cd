package train

import (
	"context"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
)

// PPO trains a policy by proximal policy optimisation (Schulman et al., 2017)
// on deals of the training split, or on a Curriculum.
// If ctx ends, it saves and returns ctx's error.
//
// This file is the whole algorithm, in order: collect, advantages, loss, update.
func PPO(ctx context.Context, game env.Game, config PPOConfig, options Options) (Status, error) {
	if err := config.complete(game); err != nil {
		return Status{}, err
	}
	starts, err := config.read(game)
	if err != nil {
		return Status{}, err
	}
	t := &ppo{PPOConfig: &config, model: config.model(), starts: starts, groups: make([]group, max(1, config.Games/config.Replays))}
	return Train(ctx, game, Algorithm{Name: "ppo", Settings: &config, Model: t.model, Batch: t.iterate, sources: starts.sources}, options)
}

type ppo struct {
	*PPOConfig
	model  Model
	starts *starts
	groups []group
}

// decision is a step with a choice. A step without one teaches nothing, so it
// counts as part of the decision before it.
type decision struct {
	Input
	action int     // its place among the legal actions
	prob   float64 // of that action, when it was taken
	// The model's values of the position and of the action.
	value, actionValue float64
	reward             float64

	advantage, valueTarget float64
}

// episode is one play of a deal.
type episode struct {
	decisions      []decision
	steps          int
	won, truncated bool
	// reward is the game's own total, and consolation what training adds to a loss.
	reward, consolation float64
}

// group is all replays of one deal. It keeps its memory from batch to batch.
type group struct {
	start
	episodes []episode
	store    inputStore
}

// iterate plays one batch of games, and learns from it.
func (t *ppo) iterate(ctx context.Context, run *Run) (steps int64, err error) {
	if steps, err = t.collect(ctx, run); err != nil {
		return 0, err
	}
	decisions := t.advantages(run)
	rng := run.Rand(shuffleStream, 0)
	for range t.Epochs {
		for minibatch := range minibatches(decisions, t.Minibatches, &rng) {
			if err := t.update(run, minibatch); err != nil {
				return 0, err
			}
		}
	}
	return steps, nil
}

// Collect.

// collect plays each group's deal Replays times, sampling from the policy, and counts the steps.
func (t *ppo) collect(ctx context.Context, run *Run) (steps int64, err error) {
	if err := t.playGroups(ctx, run); err != nil {
		return 0, err
	}
	for _, g := range t.groups {
		section := "charts/"
		if g.isListed {
			section = "curriculum/"
		}
		for _, e := range g.episodes {
			steps += int64(e.steps)
			run.Observe(section+"episodic_return", e.reward)
			run.Observe(section+"episodic_length", float64(e.steps))
			run.Observe(section+"win_rate", oneIf(e.won))
		}
	}
	return steps, nil
}

// sampleAction draws an action from the softmax of the logits.
func sampleAction(d *decision, out Outputs, rng *env.Rand) {
	var room [64]float64
	probs := policy.Softmax(room[:0], out.Scores, 1)
	d.action = policy.Sample(probs, rng)
	d.prob, d.actionValue = probs[d.action], float64(out.Values[d.action])
	for i, prob := range probs {
		d.value += prob * float64(out.Values[i])
	}
}

// Advantages.

// advantages lists the batch's decisions, with their advantages scaled to unit variance.
func (t *ppo) advantages(run *Run) (decisions []*decision) {
	for _, g := range t.groups {
		for i := range g.episodes {
			g.episodes[i].gae(t.Gamma, t.Lambda)
		}
		switch {
		case t.Baseline == "both":
			g.applyGroupBaseline(t.GroupShare)
		case t.Baseline == "group" && g.allEndAlike():
			continue
		case t.Baseline == "group":
			g.applyGroupBaseline(1)
		}
		for _, e := range g.episodes {
			for i := range e.decisions {
				decisions = append(decisions, &e.decisions[i])
			}
		}
	}
	targetVariance := variance(decisions, func(d *decision) float64 { return d.valueTarget })
	errorVariance := variance(decisions, func(d *decision) float64 { return d.valueTarget - d.value })
	if targetVariance > 0 && t.Baseline != "group" {
		run.Observe("losses/explained_variance", 1-errorVariance/targetVariance)
	}
	scale := 1 / math.Sqrt(variance(decisions, func(d *decision) float64 { return d.advantage })+1e-8)
	for _, d := range decisions {
		d.advantage *= scale
	}
	return decisions
}

// gae sets each decision's advantage and value target by generalised advantage
// estimation (Schulman et al., 2016).
func (e *episode) gae(gamma, lambda float64) {
	nextValue := e.consolation
	if last := len(e.decisions) - 1; e.truncated && last >= 0 {
		// The game was only cut short, so the model says what its last action was worth.
		nextValue = e.decisions[last].actionValue - e.decisions[last].reward
	}
	advantage := 0.0
	for i := range slices.Backward(e.decisions) {
		d := &e.decisions[i]
		tdError := d.reward + nextValue - d.value
		advantage = tdError + gamma*lambda*advantage
		d.advantage, d.valueTarget = advantage, d.value+advantage
		nextValue = gamma * d.value
	}
}

func (e *episode) totalReturn() float64 { return e.reward + e.consolation }

// applyGroupBaseline gives a share of each decision's advantage to how much
// better its episode did than the mean of the deal's other replays.
func (g *group) applyGroupBaseline(share float64) {
	sum := 0.0
	for _, e := range g.episodes {
		sum += e.totalReturn()
	}
	for _, e := range g.episodes {
		baseline := (sum - e.totalReturn()) / float64(len(g.episodes)-1)
		for i := range e.decisions {
			d := &e.decisions[i]
			d.advantage += share * (e.totalReturn() - baseline - d.advantage)
		}
	}
}

// allEndAlike reports whether the group baseline has nothing to teach.
func (g *group) allEndAlike() bool {
	return !slices.ContainsFunc(g.episodes, func(e episode) bool { return math.Abs(e.totalReturn()-g.episodes[0].totalReturn()) > 1e-9 })
}

// Loss.

// ppoLoss is scale × (the clipped policy loss + valueWeight × the value loss − entropyWeight × the entropy).
type ppoLoss struct{ clip, valueWeight, entropyWeight, scale float64 }

// at returns a decision's terms, and sets the loss's gradient by the model's outputs.
func (l ppoLoss) at(d *decision, out, gradient Outputs) (parts terms) {
	var room [64]float64
	probs := policy.Softmax(room[:0], out.Scores, 1)
	logTotal := logSumExp(out.Scores, probs)
	for i, prob := range probs {
		parts[entropy] -= prob * (float64(out.Scores[i]) - logTotal)
	}

	ratio := probs[d.action] / d.prob
	clippedRatio := min(max(ratio, 1-l.clip), 1+l.clip)
	unclippedLoss := -d.advantage * ratio
	parts[policyLoss] = max(unclippedLoss, -d.advantage*clippedRatio)
	parts[approxKL] = ratio - 1 - math.Log(ratio)
	parts[clipped] = oneIf(ratio != clippedRatio)

	// The gradient by the action's log-probability is 0 once clipping binds.
	byLogProb := unclippedLoss * oneIf(parts[policyLoss] == unclippedLoss)
	for i, prob := range probs {
		ofPolicyLoss := byLogProb * (oneIf(i == d.action) - prob)
		ofEntropy := -prob * (float64(out.Scores[i]) - logTotal + parts[entropy])
		gradient.Scores[i] = flushToZero(l.scale * (ofPolicyLoss - l.entropyWeight*ofEntropy))
	}

	valueError := float64(out.Values[d.action]) - d.valueTarget
	parts[valueLoss] = valueError * valueError / 2
	gradient.Values[d.action] = flushToZero(l.scale * l.valueWeight * valueError)
	return parts
}

// Update.

// update takes one optimiser step on a minibatch.
func (t *ppo) update(run *Run, minibatch []*decision) error {
	loss := ppoLoss{
		clip:          t.Clip,
		valueWeight:   t.ValueWeight * oneIf(t.Baseline != "group"),
		entropyWeight: run.Schedule(t.Entropy, t.FinalEntropy),
		scale:         1 / float64(len(minibatch)),
	}
	logged := []int{policyLoss, entropy, approxKL, clipped}
	if loss.valueWeight > 0 {
		logged = append(logged, valueLoss)
	}
	return update(run, t.model, minibatch, loss.at, logged...)
}
