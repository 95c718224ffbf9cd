package train

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/runs"
)

// A policy learns most at the start, so a run also validates when a quarter of
// it has passed, an eighth, and so on back, as far as it can afford.
const (
	earlyValidationsShare = 0.03
	maxEarlyValidations   = 10
)

func (r *Run) validationIsDue(finished bool) bool {
	c := &r.counters
	if c.Last.Episodes == 0 || passed(c.Last.Step, c.Steps, r.config.EvalEvery) || finished && c.Steps > c.Last.Step {
		return true
	}
	for i := range c.EarlyValidations {
		if mark := math.Ldexp(0.25, -i); c.ValidatedAt < mark && mark <= c.Done {
			return c.Steps < r.config.EvalEvery
		}
	}
	return false
}

// Where even the heuristic seldom wins, a few hundred deals cannot tell it from the best
// player. So the last validation plays more, which costs little, as lost games are short.
const (
	rareWins        = 0.1
	lastDealsFactor = 10
	maxLastDeals    = 5000
)

// validate plays the model's best actions on validation deals.
func (r *Run) validate(ctx context.Context, isLast bool) error {
	deals := r.config.EvalEpisodes
	if err := r.playHeuristic(ctx, deals); err != nil {
		return err
	}
	if isLast && r.heuristic != nil && eval.FiguresOf(eval.Scale{}, r.heuristic).WinRate < rareWins {
		deals = max(deals, min(lastDealsFactor*deals, maxLastDeals))
	}
	began := time.Now()
	player, err := r.algorithm.Model.Player()
	if err != nil {
		return err
	}
	played, err := r.playValidation(ctx, player, deals)
	if err != nil {
		return err
	}
	c, score := &r.counters, played.Agents[0]
	if c.Last.Episodes == 0 {
		c.EarlyValidations = r.affordableValidations(score.Steps, time.Since(began))
	}
	if err := r.stageValidation(ctx, played.Outcomes(0)); err != nil {
		return err
	}
	c.Last = Validation{c.Steps, score.Figures}
	c.ValidatedAt = c.Done
	if err := r.stageBest(played.Scale.Cards); err != nil {
		return err
	}
	if played.Scale.Cards {
		err = r.logEstimate(runs.MeanCards, score.MeanCards, score.CardsCI95)
	}
	return errors.Join(err, r.logEstimate(runs.WinRate, score.WinRate, score.CI95))
}

func (r *Run) logEstimate(name string, value float64, interval eval.Interval) error {
	return errors.Join(r.logValue(name, value), r.logValue(name+runs.Low, interval[0]), r.logValue(name+runs.High, interval[1]))
}

// stageBest keeps the policy that did best, and calls that the best only if its
// interval lies above the latest policy's. The highest of many figures is otherwise mostly luck.
func (r *Run) stageBest(byCards bool) error {
	c := &r.counters
	best, err := r.encodePolicy()
	if err != nil {
		return err
	}
	c.Best = c.Last
	last, ofLast := c.Last.Measure(byCards)
	peak, ofPeak := c.Peak.Measure(byCards)
	if last >= peak {
		c.Peak, r.peak = c.Last, best
		if err := r.work.WriteFile(runs.PeakFile, r.peak); err != nil {
			return err
		}
	} else if ofPeak[0] > ofLast[1] {
		c.Best, best = c.Peak, r.peak
	}
	return r.work.WriteFile(runs.BestFile, best)
}

// affordableValidations judges by the cost of the first. A run of so many steps
// counts steps, and not time, so that it can be repeated.
func (r *Run) affordableValidations(steps int64, took time.Duration) int {
	// Games last longer as the policy improves.
	const growth = 1.5
	share := float64(steps) / float64(r.config.Steps)
	if r.config.Steps == 0 {
		share = float64(took) / float64(r.config.Time)
	}
	return int(min(earlyValidationsShare/(growth*share), maxEarlyValidations))
}

// playValidation plays the first so many validation deals.
func (r *Run) playValidation(ctx context.Context, player agents.Player, deals int) (*eval.Result, error) {
	return eval.Run(ctx, eval.Config{Game: r.game, Players: []agents.Player{player}, Deals: env.Validation.Deals(0, deals), Workers: r.options.Workers})
}

// playHeuristic gets that agent's games on so many deals, unless it has them or the game has no heuristic.
func (r *Run) playHeuristic(ctx context.Context, deals int) error {
	heuristic, err := agents.Heuristic(r.game)
	if err != nil || len(r.heuristic) == deals {
		return nil
	}
	played, err := r.playValidation(ctx, heuristic, deals)
	if err == nil {
		r.heuristic = played.Outcomes(0)
	}
	return err
}

// stageValidation has the next save publish the policy's games, beside the heuristic's.
func (r *Run) stageValidation(ctx context.Context, policy []eval.Outcome) error {
	if err := r.playHeuristic(ctx, len(policy)); err != nil {
		return err
	}
	data, err := json.Marshal(runs.NewValidation(r.counters.Steps, policy, r.heuristic))
	if err != nil {
		return err
	}
	return r.work.WriteFile(runs.ValidationFile, append(data, '\n'))
}
