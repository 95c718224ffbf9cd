package datasets

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// checkPlayer refuses an agent that is known by its digest not to be the
// dataset's. Otherwise its games decide, whatever its label.
func (d *Dataset) checkPlayer(ctx context.Context, game env.Game, player *agents.Player) error {
	want := d.identity()
	if player == nil || agents.IsInDoubt(want.Agents[0]) {
		return nil
	}
	if err := player.Start(ctx, game); err != nil {
		return err
	}
	want.Agents = []result.Agent{{Label: player.Name, Digest: player.Digest}}
	return d.identity().Check(d.dir, want)
}

// verifyAgent has the agent play the deals again, through the loop that the
// export used, and compares its choices with the stored ones.
func (d *Dataset) verifyAgent(ctx context.Context, game env.Game, deals env.Deals, options VerifyOptions) error {
	nextStep, stop := iter.Pull2(d.Steps())
	defer stop()
	job := agents.Job[struct{}]{Game: game, Player: *options.Player, Deals: deals, Seed: d.Seed, Workers: options.Workers, Detail: agents.KeepEstimates}
	job.Consume = func(games []agents.Played[struct{}]) error {
		for _, played := range games {
			for step := range played.Actions {
				stored, err, _ := nextStep()
				if err != nil {
					return err
				}
				if err := cmp.Or(
					compare("action", stored.Action, played.Actions[step]),
					compare("action_prob", stored.Prob, played.Probs[step]),
					compareLists("action_values", stored.Values, played.ValuesAt(step)),
				); err != nil {
					return d.stepFault(played.Number, step, fmt.Errorf("%w, when the agent is asked again", err))
				}
			}
		}
		options.Progress(len(games))
		return nil
	}
	return job.Run(ctx)
}
