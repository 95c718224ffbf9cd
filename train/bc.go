package train

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/torch"
)

// BCConfig holds the settings of behaviour cloning.
type BCConfig struct {
	Config

	Data      string `json:"data" help:"the dataset's folder"`
	Epochs    int    `json:"epochs" range:"1 10000" help:"passes over the dataset, unless --steps or --time is given"`
	Games     int    `json:"games" range:"1 16384" help:"games that are read and shuffled together as a batch"`
	Minibatch int    `json:"minibatch" range:"1 1e6" help:"decisions in each update"`

	Target      string  `json:"target" choices:"auto actions values" help:"what to learn: actions, values (only the steps that have action values) or auto (values where a step has them, else its action)"`
	Temperature float64 `json:"temperature" range:"1e-6 100" help:"action values are learnt as the softmax of the values divided by this"`
	ValueWeight float64 `json:"value_weight" range:"0 1000" help:"weight of the value loss"`
}

// DefaultBC returns settings that clone the built-in agents well.
func DefaultBC() BCConfig {
	config := BCConfig{Config: defaultConfig(), Epochs: 2, Games: 256, Minibatch: 256, Target: "auto", Temperature: 0.02, ValueWeight: 1}
	config.LogEvery = 50_000
	return config
}

// BC trains a policy to play like the agent of a dataset of game, which it
// streams. If ctx ends, it saves and returns ctx's error.
func BC(ctx context.Context, game env.Game, config BCConfig, options Options) (Status, error) {
	if err := settings.Check(&config); err != nil {
		return Status{}, err
	}
	data, err := datasets.Open(config.Data)
	if err != nil {
		return Status{}, err
	}
	t := &bc{config: &config, lessons: make([]lesson, min(config.Games, data.Len())), reader: lessonReader{data: data, game: game}}
	if err := t.checkData(); err != nil {
		return Status{}, err
	}
	defer t.reader.close()
	if config.Steps == 0 && config.Time == 0 {
		config.Steps = int64(config.Epochs) * data.Totals().Steps
	}
	t.session = &session{algorithm: "bc", game: game, source: describeData(data), all: &config, Config: &config.Config, Options: options}
	if err := t.start(); err != nil {
		return Status{}, err
	}
	switch data.Split {
	case env.Test:
		t.note("WARNING: THIS DATASET HOLDS TEST DEALS. A win rate on test deals will not be a fair one for this policy; export with --split train")
	case env.Validation:
		t.note("this dataset holds validation deals, so the run's own win rates will flatter it; export with --split train")
	}
	t.reader.next = int(t.state.Batches % int64(data.Len()) * int64(len(t.lessons)) % int64(data.Len()))
	return t.run(ctx, t.batch)
}

type bc struct {
	*session
	config *BCConfig

	reader    lessonReader
	lessons   []lesson
	examples  []*example
	positions []env.Features
	terms     []bcTerms
}

// checkData reads the start of the dataset, to refuse a wrong one before anything is written.
func (t *bc) checkData() error {
	data := t.reader.data
	if data.Len() == 0 {
		return usage.Errorf("--data %s has no episodes", t.config.Data)
	}
	for position, err := range data.Slice(0, 1000).Replay(t.reader.game) {
		if err != nil || t.config.Target != "values" || len(position.Step.Values) > 0 {
			return err
		}
	}
	return usage.Errorf("--target values: the first games in %s have no action values; export the search agent's, or use --target actions", t.config.Data)
}

// batch reads some games and learns from them.
func (t *bc) batch(ctx context.Context) (steps int64, err error) {
	for i := range t.lessons {
		if err := t.reader.read(&t.lessons[i]); err != nil {
			return 0, err
		}
		steps += int64(len(t.lessons[i].steps))
	}
	err = t.withPlayers(ctx, len(t.lessons), 4, func(p *player, i int) error { return p.study(&t.lessons[i], t.config.Target) })
	if err != nil {
		return 0, err
	}
	t.examples = t.examples[:0]
	for _, l := range t.lessons {
		for i := range l.examples {
			t.examples = append(t.examples, &l.examples[i])
		}
	}
	rng := t.rand(shuffleStream, 0)
	shuffle(t.examples, &rng)
	for minibatch := range evenParts(t.examples, (len(t.examples)+t.config.Minibatch-1)/t.config.Minibatch) {
		if err := t.update(minibatch); err != nil {
			return 0, err
		}
	}
	return steps, nil
}

func (t *bc) update(minibatch []*example) error {
	t.positions, t.terms = t.positions[:0], slices.Grow(t.terms[:0], len(minibatch))[:len(minibatch)]
	for _, e := range minibatch {
		t.positions = append(t.positions, e.features)
	}
	loss := bcLoss{temperature: t.config.Temperature, value: t.config.ValueWeight, scale: 1 / float64(len(minibatch))}
	err := t.descend(t.positions, func(i int, out, slope torch.Outputs) { t.terms[i] = loss.at(minibatch[i], out, slope) })
	if err != nil {
		return err
	}
	var sum bcTerms
	for _, terms := range t.terms {
		sum = bcTerms{sum.policy + terms.policy, sum.value + terms.value, sum.agrees + terms.agrees}
	}
	t.observe("losses/policy_loss", sum.policy, len(minibatch))
	t.observe("losses/value_loss", sum.value, len(minibatch))
	t.observe("charts/accuracy", sum.agrees, len(minibatch))
	return t.checkFinite()
}

// bcLoss is scale × (the cross-entropy with the teacher + value × the value loss).
type bcLoss struct{ temperature, value, scale float64 }

// bcTerms are the parts of one example's loss, and 1 if the best action is the teacher's.
type bcTerms struct{ policy, value, agrees float64 }

// at returns an example's terms, and sets slope to the loss's derivatives.
func (l bcLoss) at(e *example, out, slope torch.Outputs) (terms bcTerms) {
	var room [2][32]float64
	probs, wanted := policy.Softmax(room[0][:0], out.Scores, 1), room[1][:0]
	value := func(i int, target, share float64) {
		miss := float64(out.Values[i]) - target
		terms.value += share * miss * miss / 2
		slope.Values[i] = flush(l.scale * l.value * share * miss)
	}
	if len(e.values) > 0 {
		wanted = policy.Softmax(wanted, e.values, l.temperature)
		for i, v := range e.values {
			value(i, float64(v), 1/float64(len(e.values)))
		}
	} else {
		for i := range probs {
			wanted = append(wanted, oneIf(i == e.action))
		}
		value(e.action, e.toCome, 1)
	}
	logTotal := logSumExp(out.Scores, probs)
	for i, p := range probs {
		terms.policy += wanted[i] * (logTotal - float64(out.Scores[i]))
		slope.Scores[i] = flush(l.scale * (p - wanted[i]))
	}
	terms.agrees = oneIf(policy.Best(out.Scores) == e.action)
	return terms
}
