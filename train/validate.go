package train

import (
	"context"
	"errors"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/runs"
)

// validate plays the policy's best actions on validation deals, and keeps the
// policy if it is the best so far.
func (s *session) validate(ctx context.Context) error {
	player, err := s.policy.Player(s.game, 0)
	if err != nil {
		return err
	}
	result, err := eval.Run(ctx, eval.Config{
		Game: s.game, Players: []agents.Player{player}, Deals: env.Validation.Deals(0, s.EvalEpisodes), Workers: s.Workers,
	})
	if err != nil {
		return err
	}
	c, score := s.state, result.Agents[0]
	c.Last = Validation{Step: c.Steps, Episodes: score.Episodes, Wins: score.Wins, WinRate: score.WinRate, CI95: score.CI95}
	if c.Last.Wins >= c.Best.Wins {
		c.Best = c.Last
		if err := s.savePolicy(runs.BestFile); err != nil {
			return err
		}
	}
	return errors.Join(s.record(runs.WinRate, score.WinRate), s.record(runs.WinRateLow, score.CI95[0]), s.record(runs.WinRateHigh, score.CI95[1]))
}
