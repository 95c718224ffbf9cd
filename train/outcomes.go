package train

import (
	"context"
	"encoding/json"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/runs"
)

// playValidation plays the run's validation deals.
func (r *Run) playValidation(ctx context.Context, player agents.Player) (eval.Score, runs.Outcomes, error) {
	deals := env.Validation.Deals(0, r.config.EvalEpisodes)
	played, err := eval.Run(ctx, eval.Config{Game: r.game, Players: []agents.Player{player}, Deals: deals, Workers: r.options.Workers})
	if err != nil {
		return eval.Score{}, "", err
	}
	return played.Agents[0], runs.NewOutcomes(deals.Len(), func(deal int) bool { return played.Won(0, deal) }), nil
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
