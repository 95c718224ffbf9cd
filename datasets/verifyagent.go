package datasets

import (
	"context"
	"fmt"
	"iter"
	"slices"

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
				if err := compareChoice(stored, &played.Episode, step); err != nil {
					return d.fault(stepsTable, played.Number, fmt.Sprintf(", step %d: ", step), err)
				}
			}
		}
		options.Progress(len(games))
		return nil
	}
	return job.Run(ctx)
}

func compareChoice(stored *Step, played *agents.Episode, step int) error {
	switch {
	case stored.Action != played.Actions[step]:
		return fmt.Errorf("action is %d, but the agent takes %d", stored.Action, played.Actions[step])
	case stored.Prob != played.Probs[step]:
		return fmt.Errorf("action_prob is %v, but the agent gives %v", stored.Prob, played.Probs[step])
	case !slices.Equal(stored.Values, played.ValuesAt(step)):
		return fmt.Errorf("action_values is %.200s, but the agent gives %.200s", fmt.Sprint(stored.Values), fmt.Sprint(played.ValuesAt(step)))
	}
	return nil
}
