package train

import (
	"context"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

// BC trains a policy by behaviour cloning: to play like the agents of some
// datasets of game, which it streams. If ctx ends, it saves and returns ctx's error.
func BC(ctx context.Context, game env.Game, config BCConfig, options Options) (Status, error) {
	if err := settings.Check(&config); err != nil {
		return Status{}, err
	}
	if game == nil {
		return Status{}, usage.Errorf("cloning needs the datasets' game")
	}
	data, err := openData(game, append([]string{config.Data}, config.MoreData...))
	if err != nil {
		return Status{}, err
	}
	defer data.seek(0)
	for _, part := range data.parts {
		if err := part.checkStart(game, config.Target == "values"); err != nil {
			return Status{}, err
		}
	}
	t := &bc{BCConfig: &config, model: config.model(), data: data, games: make([]demonstration, min(config.Games, data.games))}
	if config.Steps == 0 && config.Time == 0 {
		config.Steps = int64(config.Epochs) * data.steps
	}
	return Train(ctx, game, Algorithm{Name: "bc", Settings: &config, Model: t.model, Batch: t.iterate, data: data, sources: data.sources()}, options)
}

type bc struct {
	*BCConfig
	model Model
	data  *trainingData
	games []demonstration
	// positioned says that data stands at the run's next batch.
	positioned bool
}

// sample is a step with a choice, as the model reads it.
type sample struct {
	Input
	target
}

// iterate reads one batch of games, and learns from it.
func (t *bc) iterate(ctx context.Context, run *Run) (steps int64, err error) {
	if !t.positioned {
		t.data.seek(int(run.Status().Batches%int64(t.data.games)) * len(t.games))
		t.positioned = true
	}
	for i := range t.games {
		if err := t.data.read(&t.games[i]); err != nil {
			return 0, err
		}
		steps += int64(len(t.games[i].actions))
		if steps > maxBatchSteps {
			return 0, usage.Errorf("%d of the dataset's games have more than %d steps, the most that a batch holds; lower `games`", i+1, maxBatchSteps)
		}
	}
	samples, err := t.makeSamples(ctx, run)
	if err != nil {
		return 0, err
	}
	rng := run.Rand(shuffleStream, 0)
	for minibatch := range minibatches(samples, (len(samples)+t.Minibatch-1)/t.Minibatch, &rng) {
		loss := bcLoss{temperature: t.Temperature, valueWeight: t.ValueWeight, scale: 1 / float64(len(minibatch))}
		if err := update(run, t.model, minibatch, loss.at, policyLoss, valueLoss, accuracy); err != nil {
			return 0, err
		}
	}
	return steps, nil
}

// makeSamples plays the games again to work out the model's inputs. That costs
// far more than reading does, so it is left to the workers.
func (t *bc) makeSamples(ctx context.Context, run *Run) (samples []*sample, err error) {
	err = inParallel(ctx, len(t.games), 4, run.options.Workers, func() func(low, high int) error {
		s, predictor := newSeat(run), t.model.NewPredictor()
		return func(low, high int) (err error) {
			for i := low; i < high && err == nil; i++ {
				err = t.sampleGame(&t.games[i], s, predictor)
			}
			return err
		}
	})
	for _, game := range t.games {
		for i := range game.samples {
			samples = append(samples, &game.samples[i])
		}
	}
	return samples, err
}

func (t *bc) sampleGame(game *demonstration, s *seat, predictor Predictor) error {
	game.samples = game.samples[:0]
	game.store.reset()
	if len(game.actions) == 0 {
		return nil
	}
	deal, err := env.ParseStart(t.data.game, game.deal)
	if err != nil {
		return err
	}
	return env.Replay(s.state, deal, game.actions, func(step int) error {
		target := game.targets[step]
		if t.Target == "actions" {
			target.actionValues = nil
		}
		isWanted := t.Target != "values" || len(target.actionValues) > 0
		if isWanted && s.hasChoice(predictor) {
			game.samples = append(game.samples, sample{game.store.keep(&s.input), target})
		}
		return nil
	})
}

// bcLoss is scale × (the cross-entropy with the teacher + valueWeight × the value loss).
type bcLoss struct{ temperature, valueWeight, scale float64 }

// at returns a sample's terms, and sets the loss's gradient by the model's outputs.
func (l bcLoss) at(s *sample, out, gradient Outputs) (parts terms) {
	var room [2][32]float64
	probs, teacher := policy.Softmax(room[0][:0], out.Scores, 1), room[1][:0]
	addValueLoss := func(i int, target, share float64) {
		valueError := float64(out.Values[i]) - target
		parts[valueLoss] += share * valueError * valueError / 2
		gradient.Values[i] = flushToZero(l.scale * l.valueWeight * share * valueError)
	}
	if len(s.actionValues) > 0 {
		teacher = policy.Softmax(teacher, s.actionValues, l.temperature)
		for i, value := range s.actionValues {
			addValueLoss(i, float64(value), 1/float64(len(s.actionValues)))
		}
	} else {
		for i := range probs {
			teacher = append(teacher, oneIf(i == s.action))
		}
		addValueLoss(s.action, s.returnToGo, 1)
	}
	logTotal := logSumExp(out.Scores, probs)
	for i, prob := range probs {
		parts[policyLoss] += teacher[i] * (logTotal - float64(out.Scores[i]))
		gradient.Scores[i] = flushToZero(l.scale * (prob - teacher[i]))
	}
	parts[accuracy] = oneIf(policy.Best(out.Scores) == s.action)
	return parts
}
