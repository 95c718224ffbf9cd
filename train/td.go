package train

import (
	"context"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/parallel"
)

// TDConfig holds the settings of TD. A step is one line, which turns one card.
type TDConfig struct {
	Config

	Games     int `json:"games" range:"1 16384" help:"most games played for a batch; the first batches are smaller"`
	Minibatch int `json:"minibatch" range:"1 1e6" help:"steps in each update"`
	Epochs    int `json:"epochs" range:"1 100" help:"passes over each batch"`

	Positions      int `json:"positions" range:"1 8000" help:"positions listed in search of each step's lines, at the start"`
	FinalPositions int `json:"final_positions" range:"1 8000" help:"the same at the end"`

	Lambda      float64 `json:"td_lambda" range:"0 1" help:"share of a line's target that comes from the lines after the next"`
	Decided     float64 `json:"decided" range:"0 0.5" help:"a game whose chance of a win is this near 0 or 1 is soon left, for games that teach more"`
	Rivals      int     `json:"rivals" range:"0 16" help:"other lines that each step also plays, on the same turned card"`
	RivalNoise  float64 `json:"rival_noise" range:"0 100" help:"temperature, in log-odds, at which rivals are drawn; 0 takes the next best"`
	RivalWeight float64 `json:"rival_weight" range:"0 1000" help:"weight of the error in the differences between a step's lines"`
}

// maxRivals is the top of the range of Rivals.
const maxRivals = 16

// DefaultTD returns settings that suit runs from seconds to an hour.
func DefaultTD() TDConfig {
	config := TDConfig{
		Config: DefaultConfig(),
		Games:  2048, Minibatch: 256, Epochs: 2, Positions: 100, FinalPositions: 400,
		Lambda: 0.6, Decided: 0.004, Rivals: 1, RivalNoise: 0.3, RivalWeight: 6,
	}
	config.LogEvery = 50_000
	return config
}

// TD trains a network that values the ends of Klondike's lines, by TD(λ) (Sutton,
// 1988) on deals of the training split. If ctx ends, it saves and returns ctx's error.
//
// A player needs the differences between a position's lines, which are small
// beside the luck of the next card. So each step also plays rivals of its line
// on the same card, and the loss weighs the error in their differences.
func TD(ctx context.Context, game env.Game, config TDConfig, options Options) (Status, error) {
	if err := lines.Check(game); err != nil {
		return Status{}, err
	}
	t := &td{TDConfig: &config, model: &valueModel{config: &config.Config}}
	defer t.model.close()
	return Train(ctx, game, Algorithm{Name: "td", Settings: &config, Model: t.model, Batch: t.iterate}, options)
}

type td struct {
	*TDConfig
	model *valueModel
	games []tdGame
	// idle holds the players that no worker is using.
	idle chan *tdPlayer
}

// comparison is one step: the ends of the line that was played and of its rivals, with their targets.
type comparison struct {
	ends    []lines.Position
	targets []float64
}

// tdGame is one game. It keeps its memory from batch to batch.
type tdGame struct {
	steps   []comparison
	outcome float64 // the chance of a win where it ended or was left
	ends    arena[lines.Position]
	targets arena[float64]
}

// iterate plays one batch of games, and learns from it.
func (t *td) iterate(ctx context.Context, run *Run) (int64, error) {
	games, err := t.collect(ctx, run)
	if err != nil {
		return 0, err
	}
	var steps []*comparison
	for _, g := range games {
		run.Observe("charts/episodic_length", float64(len(g.steps)))
		run.Observe("charts/win_rate", g.outcome)
		for i := range g.steps {
			steps = append(steps, &g.steps[i])
		}
	}
	rng := run.Rand(shuffleStream, 0)
	for range t.Epochs {
		shuffle(steps, &rng)
		for minibatch := range evenParts(steps, (len(steps)+t.Minibatch-1)/t.Minibatch) {
			if err := t.update(run, minibatch); err != nil {
				return 0, err
			}
		}
	}
	return int64(len(steps)), nil
}

// collect plays the batch's games. Batches grow as the network comes to change more slowly.
func (t *td) collect(ctx context.Context, run *Run) ([]tdGame, error) {
	const firstGames, growth = 64, 4
	if t.games == nil {
		t.games, t.idle = make([]tdGame, t.Games), make(chan *tdPlayer, parallel.Workers(run.options.Workers))
		for range cap(t.idle) {
			t.idle <- &tdPlayer{TDConfig: t.TDConfig, ranker: t.model.NewRanker(), state: run.game.NewState(), deal: run.game.Spec().NewDeal()}
		}
	}
	games, deals := t.games[:min(firstGames+growth*run.Status().Batches, int64(t.Games))], run.Deals(t.Games)
	width := value.Width(int(run.Schedule(float64(t.Positions), float64(t.FinalPositions))))
	playRange := func(low, high int) (_ struct{}, err error) {
		p := <-t.idle
		defer func() { t.idle <- p }()
		for i := low; i < high && err == nil; i++ {
			p.width, p.rng = width, run.Rand(playStream, i)
			deals.Fill(p.deal, i)
			err = p.play(&games[i])
		}
		return struct{}{}, err
	}
	return games, parallel.Job[struct{}]{
		Count: len(games), Workers: run.options.Workers, Chunk: 4,
		NewWorker: func() func(int, int) (struct{}, error) { return playRange },
		Consume:   func(struct{}) error { return nil },
	}.Run(ctx)
}

// tdPlayer plays games on one goroutine.
type tdPlayer struct {
	*TDConfig
	ranker *value.Ranker
	width  lines.Width
	rng    env.Rand
	deal   env.Deal
	state  env.State
	table  klondike.Table
	chosen []lines.Position
	hidden []klondike.Card
}

// play plays the deal greedily, and sets each step's targets. The k-th card
// turned is the deal's k-th face-down one, whichever pile it comes from: a fair
// player cannot tell, and rivals then share their luck.
func (p *tdPlayer) play(g *tdGame) error {
	state := p.state.(*klondike.State)
	if err := state.Reset(p.deal); err != nil {
		return err
	}
	state.Table(&p.table)
	var position lines.Position
	position.Read(&p.table, state.Rules())
	g.steps, g.ends, g.targets = g.steps[:0], g.ends[:0], g.targets[:0]
	logits := p.ranker.Logits(&position, p.width)
	for _, card := range p.hiddenCards() {
		if len(logits) == 0 {
			break
		}
		var room [1 + maxRivals]float64
		step := comparison{ends: g.ends.keep(p.choose(logits))}
		step.targets = g.targets.keep(room[:len(step.ends)])
		// The played line goes last, so that the ranker is left with its sequel.
		for i, end := range slices.Backward(step.ends) {
			end.Turn(uint8(card))
			logits = p.ranker.Logits(&end, p.width)
			step.targets[i] = value.Chance(value.Best(logits))
		}
		g.steps = append(g.steps, step)
		if chance := step.targets[0]; min(chance, 1-chance) < p.Decided && p.rng.Float64() < leavingChance {
			break
		}
	}
	g.outcome = value.Chance(value.Best(logits))
	g.carryBack(p.Lambda)
	return nil
}

// leavingChance lets some decided games go on, so that a wrong verdict is found out.
const leavingChance = 0.3

func (p *tdPlayer) hiddenCards() []klondike.Card {
	p.hidden = p.hidden[:0]
	for _, pile := range p.table.Piles {
		p.hidden = append(p.hidden, pile.Down...)
	}
	return p.hidden
}

// choose returns the ends of the best line and of its rivals. It changes logits.
func (p *tdPlayer) choose(logits []float32) []lines.Position {
	p.chosen = p.chosen[:0]
	for n := range min(1+p.Rivals, len(logits)) {
		best := policy.Best(logits)
		p.chosen = append(p.chosen, lines.Position{})
		p.ranker.End(best, &p.chosen[n])
		logits[best] = -math.MaxFloat32
		for i := 0; n == 0 && i < len(logits); i++ {
			gumbel := -math.Log(-math.Log(max(p.rng.Float64(), 1e-9)))
			logits[i] += float32(p.RivalNoise * gumbel)
		}
	}
	return p.chosen
}

// carryBack turns the played lines' targets into λ-returns. Rivals move by as
// much, which leaves the differences free of all luck after the next card.
func (g *tdGame) carryBack(lambda float64) {
	for i := len(g.steps) - 2; i >= 0; i-- {
		targets := g.steps[i].targets
		shift := lambda * (g.steps[i+1].targets[0] - targets[0])
		for j := range targets {
			targets[j] += shift
		}
	}
}

// tdLoss is scale × (the mean cross-entropy of a step's lines + rivalWeight × 4 × the variance of their errors).
type tdLoss struct{ rivalWeight, scale float64 }

// at sets the loss's gradient by the logits, and returns the played line's squared error and that variance.
func (l tdLoss) at(c *comparison, logits, gradient []float32) (squaredError, spread float64) {
	var room [1 + maxRivals]float64
	chances, count, meanError := room[:len(logits)], float64(len(logits)), 0.0
	for i, logit := range logits {
		chances[i] = value.Chance(logit)
		meanError += (chances[i] - c.targets[i]) / count
	}
	for i, chance := range chances {
		miss := chance - c.targets[i]
		spread += (miss - meanError) * (miss - meanError) / count
		gradient[i] = flushToZero(l.scale / count * (miss + l.rivalWeight*8*(miss-meanError)*chance*(1-chance)))
	}
	return (chances[0] - c.targets[0]) * (chances[0] - c.targets[0]), spread
}

// update takes one optimiser step on a minibatch.
func (t *td) update(run *Run, minibatch []*comparison) error {
	loss := tdLoss{rivalWeight: t.RivalWeight, scale: 1 / float64(len(minibatch))}
	terms := make([][2]float64, len(minibatch))
	err := t.model.backward(minibatch, func(i int, out, gradient Outputs) {
		terms[i][0], terms[i][1] = loss.at(minibatch[i], out.Scores, gradient.Scores)
	})
	if err != nil {
		return err
	}
	var squaredError, spread float64
	for _, each := range terms {
		squaredError, spread = squaredError+each[0], spread+each[1]
	}
	run.observeSum("losses/value_loss", squaredError/2, len(terms))
	run.observeSum("losses/rival_loss", spread, len(terms))
	return run.Step(t.model)
}
