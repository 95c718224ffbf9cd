//go:build torch

package train

import (
	"context"
	"math"
	"path/filepath"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train/runs"
)

func briefTD() TDConfig {
	c := DefaultTD()
	c.Steps, c.Games, c.Epochs, c.Positions, c.FinalPositions = 1500, 16, 1, 20, 40
	c.EvalEvery, c.EvalEpisodes, c.LogEvery, c.CheckpointEvery = 600, 10, 400, 700
	return c
}

func TestTDResumesExactly(t *testing.T) {
	game, whole, broken := must.Get(games.Parse("klondike-draw3")), t.TempDir(), t.TempDir()
	must.Get(TD(background, game, briefTD(), Options{Out: whole, Workers: 2}))
	withInterruptions(t, broken, func(ctx context.Context, o Options) (Status, error) { return TD(ctx, game, briefTD(), o) })
	sameRuns(t, broken, whole)
}

// An untrained network wins 22%.
func TestTDLearnsAndItsFilePlays(t *testing.T) {
	game, dir, config := must.Get(games.Parse("klondike-draw3")), t.TempDir(), DefaultTD()
	config.Steps, config.EvalEpisodes, config.FinalPositions = 20_000, 1, 50
	must.Get(TD(background, game, config, Options{Out: dir}))
	players := []agents.Player{must.Get(catalog.Parse(game, filepath.Join(dir, runs.PolicyFile)+":positions=100", nil))}
	played := must.Get(eval.Run(background, eval.Config{Game: game, Players: players, Deals: env.Validation.Deals(0, 500)}))
	if rate := played.Agents[0].WinRate; rate < 0.33 {
		t.Errorf("it wins %.3f", rate)
	}
}

func TestTDLossHasTheGradientOfItsFormula(t *testing.T) {
	step, logits := &comparison{targets: []float64{0.7, 0.2, 0.55}}, []float32{0.3, -1, 2}
	formula := func(logits []float32) (loss float64) {
		var misses []float64
		for i, logit := range logits {
			p, target := value.Chance(logit), step.targets[i]
			loss -= (target*math.Log(p) + (1-target)*math.Log(1-p)) / 3
			misses = append(misses, p-target)
		}
		return loss + 6*4*variance(misses, func(x float64) float64 { return x })
	}
	gradient := make([]float32, 3)
	tdLoss{rivalWeight: 6, scale: 1}.at(step, logits, gradient)
	for i := range logits {
		const h = 1.0 / 128
		logits[i] += h
		above := formula(logits)
		logits[i] -= 2 * h
		below := formula(logits)
		logits[i] += h
		if want := (above - below) / (2 * h); math.Abs(float64(gradient[i])-want) > 1e-3 {
			t.Errorf("gradient %d is %v, want %v", i, gradient[i], want)
		}
	}
}
