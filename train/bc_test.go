//go:build torch

package train

import (
	"context"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

// exported returns the settings of a short run on a new dataset.
func exported(t *testing.T, game env.Game, player agents.Player, deals env.Deals) BCConfig {
	config := DefaultBC()
	config.Data, config.Hidden, config.Games, config.Minibatch = t.TempDir(), []int{32}, 64, 64
	must.Get(datasets.Export(background, config.Data, datasets.Config{Game: game, Player: player, Deals: deals}))
	return config
}

// The teacher plays at random, but its values point to the heuristic's action,
// so the policy's strength shows which of the two it learnt.
func TestBCLearnsFromActionsOrFromValues(t *testing.T) {
	game := must.Get(games.Parse("metro"))
	heuristic := must.Get(agents.Heuristic(game))
	wayward := agents.Player{Name: "wayward", New: func() agents.Agent {
		adviser := heuristic.New()
		return agents.Func(func(view env.View, rng *env.Rand, d *agents.Decision) error {
			err := adviser.Act(view, rng, d)
			for _, action := range d.Legal {
				d.Values = append(d.Values, float32(oneIf(action == d.Action)))
			}
			d.Action = d.Legal[rng.IntN(len(d.Legal))]
			return err
		})
	}}
	for _, c := range []struct {
		teacher agents.Player
		target  string
		strong  bool
	}{{heuristic, "auto", true}, {wayward, "auto", true}, {wayward, "values", true}, {wayward, "actions", false}} {
		config := exported(t, game, c.teacher, env.Train.Deals(0, 500))
		config.Target = c.target
		// The heuristic wins 73% of its games, and random play 26%.
		if got := must.Get(BC(background, game, config, Options{Out: t.TempDir()})).Last.WinRate; got > 0.65 != c.strong {
			t.Errorf("learning %s from %s wins %g", c.target, c.teacher.Name, got)
		}
	}
}

func TestBCResumesExactly(t *testing.T) {
	game, whole, broken := must.Get(games.Parse("metro")), t.TempDir(), t.TempDir()
	config := exported(t, game, agents.Random(), env.Train.Deals(5, 150))
	config.Epochs, config.EvalEvery, config.EvalEpisodes, config.LogEvery = 4, 9000, 50, 5000
	must.Get(BC(background, game, config, Options{Out: whole}))
	withInterruptions(t, broken, func(ctx context.Context, o Options) (Status, error) { return BC(ctx, game, config, o) })
	sameRuns(t, broken, whole)

	config.Data = exported(t, game, agents.Random(), env.Train.Deals(6, 150)).Data
	if _, err := BC(background, game, config, Options{Out: broken, Resume: true}); !usage.Is(err) || !strings.Contains(err.Error(), "digest") {
		t.Errorf("resuming on other data gave %v", err)
	}
}
