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

// validate plays the model's best actions on validation deals.
func (r *Run) validate(ctx context.Context) error {
	began := time.Now()
	player, err := r.algorithm.Model.Player()
	if err != nil {
		return err
	}
	score, outcomes, err := r.playValidation(ctx, player)
	if err != nil {
		return err
	}
	c := &r.counters
	if c.Last.Episodes == 0 {
		c.EarlyValidations = r.affordableValidations(score.Steps, time.Since(began))
	}
	if err := r.stageValidation(ctx, outcomes); err != nil {
		return err
	}
	c.Last = Validation{Step: c.Steps, Episodes: score.Episodes, Wins: score.Wins, WinRate: score.WinRate, CI95: score.CI95}
	c.ValidatedAt = c.Done
	if err := r.stageBest(); err != nil {
		return err
	}
	return errors.Join(r.logValue(runs.WinRate, score.WinRate), r.logValue(runs.WinRateLow, score.CI95[0]), r.logValue(runs.WinRateHigh, score.CI95[1]))
}

// stageBest keeps the policy that won most, and calls that the best only if its
// interval lies above the latest policy's. The highest of many scores is otherwise mostly luck.
func (r *Run) stageBest() error {
	c := &r.counters
	best, err := r.encodePolicy()
	if err != nil {
		return err
	}
	c.Best = c.Last
	if c.Last.Wins >= c.Peak.Wins {
		c.Peak, r.peak = c.Last, best
		if err := r.work.WriteFile(runs.PeakFile, r.peak); err != nil {
			return err
		}
	}
	if c.Peak.CI95[0] > c.Last.CI95[1] {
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

// playValidation plays the run's validation deals.
func (r *Run) playValidation(ctx context.Context, player agents.Player) (eval.Score, runs.Outcomes, error) {
	deals := env.Validation.Deals(0, r.config.EvalEpisodes)
	played, err := eval.Run(ctx, eval.Config{Game: r.game, Players: []agents.Player{player}, Deals: deals, Workers: r.options.Workers})
	if err != nil {
		return eval.Score{}, "", err
	}
	return played.Agents[0], runs.NewOutcomes(played.Outcomes(0)), nil
}

// stageValidation has the next save publish the policy's outcomes, beside the heuristic's, which is played once.
func (r *Run) stageValidation(ctx context.Context, policy runs.Outcomes) error {
	if heuristic, err := agents.Heuristic(r.game); err == nil && r.heuristic == "" {
		if _, r.heuristic, err = r.playValidation(ctx, heuristic); err != nil {
			return err
		}
	}
	data, err := json.Marshal(runs.Validation{Step: r.counters.Steps, Policy: policy, Heuristic: r.heuristic})
	if err != nil {
		return err
	}
	return r.work.WriteFile(runs.ValidationFile, append(data, '\n'))
}
