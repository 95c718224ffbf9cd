package train

import (
	"context"
	"math"

	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

// TD trains a network that values a game's afterstates, by TD(λ) (Sutton, 1988) on deals
// of the training split, or on a Curriculum. If ctx ends, it saves and returns ctx's error.
//
// A player needs the differences between a position's lines, which are small beside the luck
// of the next card. So the built-in network has a luck head, which predicts the value after each
// card that may show, and takes that luck out of the targets. tdplay.go has the games.
func TD(ctx context.Context, game env.Game, config TDConfig, options Options) (Status, error) {
	if _, err := env.FindAfterstates(game); err != nil {
		return Status{}, err
	}
	starts, err := config.read(game)
	if err != nil {
		return Status{}, err
	}
	t := &td{TDConfig: &config, starts: starts}
	release, err := t.chooseModel()
	if err != nil {
		return Status{}, err
	}
	defer release()
	return Train(ctx, game, Algorithm{Name: "td", Settings: &config, Model: t.model, Batch: t.iterate, sources: starts.sources}, options)
}

type td struct {
	*TDConfig
	model  ValueModel
	starts *starts
	groups []group
	games  []tdGame
	// idle holds the players that no worker is using.
	idle chan *tdPlayer
}

// iterate plays one batch of games, and learns from it.
func (t *td) iterate(ctx context.Context, run *Run) (int64, error) {
	games, err := t.collect(ctx, run)
	if err != nil {
		return 0, err
	}
	var steps []*ValueStep
	for _, g := range games {
		run.Observe("charts/episodic_length", float64(len(g.steps)))
		run.Observe("charts/expected_return", g.firstValue)
		for i := range g.steps {
			steps = append(steps, &g.steps[i])
		}
	}
	rng := run.Rand(shuffleStream, 0)
	shuffle(steps, &rng)
	for minibatch := range evenParts(steps, (len(steps)+t.Minibatch-1)/t.Minibatch) {
		if err := t.update(run, minibatch); err != nil {
			return 0, err
		}
	}
	// A batch of games that were all decided at once must still bring the run nearer its end.
	return int64(max(len(steps), 1)), nil
}

// collect plays the batch's games. Batches grow as the network comes to change more slowly.
func (t *td) collect(ctx context.Context, run *Run) ([]tdGame, error) {
	const firstGames, growth = 32, 2
	if t.games == nil {
		t.groups, t.games = make([]group, t.Games), make([]tdGame, t.Games)
		t.idle = make(chan *tdPlayer, parallel.Workers(run.options.Workers))
		for range cap(t.idle) {
			t.idle <- newTDPlayer(t.TDConfig, t.model)
		}
	}
	if err := t.starts.choose(run, t.groups); err != nil {
		return nil, err
	}
	games := t.games[:min(firstGames+growth*run.Status().Batches, int64(t.Games))]
	for i := range games {
		games[i].start, games[i].rng = t.groups[i].start, run.Rand(playStream, i)
	}
	positions := int(run.Schedule(float64(t.Listing), float64(t.FinalListing)))
	playRange := func(low, high int) (struct{}, error) {
		p := <-t.idle
		defer func() { t.idle <- p }()
		return struct{}{}, p.play(games[low:high], positions)
	}
	return games, parallel.Job[struct{}]{
		Count: len(games), Workers: run.options.Workers, Chunk: max(4, t.model.Values().BatchSize),
		NewWorker: func() func(int, int) (struct{}, error) { return playRange },
		Consume:   func(struct{}) error { return nil },
	}.Run(ctx)
}

// tdLoss is the cross-entropy of each value and of its luck head, weighed as TDConfig says.
type tdLoss struct {
	*TDConfig
	scale float64
}

// rarest stops the weight of a hopeless afterstate from growing without bound.
const rarest = 0.003

// at sets the loss's gradient by a step's outputs, and returns the squared errors of the value and of the luck head.
func (l tdLoss) at(step *ValueStep, out, gradient Outputs) (errors [2]float64) {
	var misses, slopes [2]float64
	for i := range step.Ends {
		share := value.Sigmoid(out.Scores[i])
		misses[i], slopes[i] = share-step.Ends[i].target, share*(1-share)+1e-6
	}
	weight := l.scale
	if l.RareWeight > 0 {
		weight *= math.Pow(value.Sigmoid(out.Scores[0])+rarest, -l.RareWeight)
	}
	for i, end := range step.Ends {
		miss := misses[i]
		if len(step.Ends) == 2 {
			miss += l.TwinWeight * (misses[i] - misses[1-i]) * 2 * slopes[i] / (slopes[0] + slopes[1])
		}
		gradient.Scores[i] = flushToZero(weight * miss)
		if out.Values != nil && end.Shown >= 0 {
			luckMiss := value.Sigmoid(out.Scores[i]+out.Values[i]) - end.afterCard
			gradient.Values[i] = flushToZero(weight * l.LuckWeight * step.weight * luckMiss)
			errors[1] += luckMiss * luckMiss / float64(len(step.Ends))
		}
	}
	errors[0] = misses[0] * misses[0]
	return errors
}

// update takes one optimiser step on a minibatch.
func (t *td) update(run *Run, minibatch []*ValueStep) error {
	loss := tdLoss{t.TDConfig, 1 / float64(len(minibatch))}
	terms := make([][2]float64, len(minibatch))
	err := t.model.BackwardValues(minibatch, run.UpdateSeed(), func(i int, out, gradient Outputs) {
		terms[i] = loss.at(minibatch[i], out, gradient)
	})
	if err != nil {
		return err
	}
	var ofValues, ofLuck float64
	for _, each := range terms {
		ofValues, ofLuck = ofValues+each[0], ofLuck+each[1]
	}
	run.observeSum("losses/value_loss", ofValues/2, len(terms))
	run.observeSum("losses/luck_loss", ofLuck/2, len(terms))
	return run.Step(t.model)
}
