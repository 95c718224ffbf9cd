package datasets

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/rollout"
)

// checkPlayer refuses an agent that is known by its digest not to be the
// dataset's. Without digests its games decide, whatever its name.
func (d *Dataset) checkPlayer(player *agents.Player, note func(string)) error {
	if player == nil {
		return nil
	}
	want := d.identity()
	want.Agents = []identity.Agent{{Name: player.Name, Digest: player.Digest}}
	err := (&identity.Comparer{Note: note}).Check(d.dir, d.identity(), want)
	if err == nil || player.Digest != "" && d.AgentDigest != "" {
		return err
	}
	if note != nil {
		note(err.Error() + "; with no digest to compare, the games decide")
	}
	return nil
}

// verifyAgent has the agent play the deals again, through the loop that the
// export used, and compares its choices with the stored ones.
func (d *Dataset) verifyAgent(ctx context.Context, game env.Game, deals env.Deals, options VerifyOptions) error {
	nextStep, stop := iter.Pull2(d.Steps())
	defer stop()
	return rollout.Job[[]rollout.Game]{
		Game: game, Player: *options.Player, Deals: deals, Seed: d.Seed, Workers: options.Workers, Estimates: true,
		NewDigester: func(context.Context) func([]rollout.Game) ([]rollout.Game, error) {
			return func(games []rollout.Game) ([]rollout.Game, error) { return slices.Clone(games), nil }
		},
		Consume: func(games []rollout.Game) error {
			for _, played := range games {
				for step := range played.Actions {
					stored, err, _ := nextStep()
					if err != nil {
						return err
					}
					if err := compareChoice(stored, &played, step); err != nil {
						return d.fault(stepsTable, played.Number, fmt.Sprintf(", step %d: ", step), err)
					}
				}
			}
			options.Progress(len(games))
			return nil
		},
	}.Run(ctx)
}

func compareChoice(stored *Step, played *rollout.Game, step int) error {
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
