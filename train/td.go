package train

import (
	"context"
	"math"

	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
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
	if config.Model != nil {
		return Status{}, usage.Errorf("td trains a network of afterstates; set ValueModel, and not Model")
	}
	t := &td{TDConfig: &config, model: config.ValueModel, starts: starts}
	if t.model == nil {
		t.model = &valueModel{builtIn: builtIn{config: &config.Config}}
	}
	return Train(ctx, game, Algorithm{Name: "td", Settings: &config, Model: t.model, Batch: t.iterate, sources: starts.sources}, options)
}

type td struct {
	*TDConfig
	model  ValueModel
	starts *starts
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
	for minibatch := range minibatches(steps, (len(steps)+t.Minibatch-1)/t.Minibatch, &rng) {
		loss := tdLoss{t.TDConfig, 1 / float64(len(minibatch))}
		if err := update(run, t.model, minibatch, loss.at, valueLoss, luckLoss); err != nil {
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
		t.games = make([]tdGame, t.Games)
		t.idle = make(chan *tdPlayer, parallel.Workers(run.options.Workers))
		for range cap(t.idle) {
			t.idle <- newTDPlayer(t.TDConfig, t.model)
		}
	}
	starts, err := t.starts.choose(run, t.Games)
	if err != nil {
		return nil, err
	}
	games := t.games[:min(firstGames+growth*run.Status().Batches, int64(t.Games))]
	for i := range games {
		games[i].start, games[i].rng = starts[i].deal, run.Rand(playStream, i)
	}
	positions := int(run.Schedule(float64(t.Listing), float64(t.FinalListing)))
	playRange := func(low, high int) error {
		p := <-t.idle
		defer func() { t.idle <- p }()
		return p.play(games[low:high], positions)
	}
	chunk := max(4, t.model.Values().BatchSize)
	return games, inParallel(ctx, len(games), chunk, run.options.Workers, func() func(low, high int) error { return playRange })
}

// tdLoss is the cross-entropy of each value and of its luck head, weighed as TDConfig says.
type tdLoss struct {
	*TDConfig
	scale float64
}

// rarest stops the weight of a hopeless afterstate from growing without bound.
const rarest = 0.003

// at sets the loss's gradient by a step's outputs, and returns half the squared errors of the value and of the luck head.
func (l tdLoss) at(step *ValueStep, out, gradient Outputs) (parts terms) {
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
			parts[luckLoss] += luckMiss * luckMiss / float64(2*len(step.Ends))
		}
	}
	parts[valueLoss] = misses[0] * misses[0] / 2
	return parts
}
