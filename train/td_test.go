//go:build torch

package train

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train/runs"
)

func briefTD(game env.Game) TDConfig {
	c := DefaultTD(game)
	c.Steps, c.Games, c.Listing, c.FinalListing = 2000, 8, 20, 40
	c.EvalEvery, c.EvalEpisodes, c.LogEvery, c.CheckpointEvery = 900, 10, 400, 700
	return c
}

func TestTDResumesExactly(t *testing.T) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game, whole, broken := must.Get(games.Parse(name)), t.TempDir(), t.TempDir()
		must.Get(TD(background, game, briefTD(game), Options{Out: whole, Workers: 2}))
		withInterruptions(t, broken, func(ctx context.Context, o Options) (Status, error) { return TD(ctx, game, briefTD(game), o) })
		sameRuns(t, broken, whole)
	}
}

func meanReward(game env.Game, agent string, deals int) (mean float64) {
	runner := agents.NewRunner(game, must.Get(catalog.Parse(game, agent, nil)).New(), 0)
	for deal := range deals {
		mean += must.Get(runner.Play(background, env.Validation.Deals(0, deals), deal)).TotalReward / float64(deals)
	}
	return mean
}

func TestTDBeatsTheHeuristicAndItsFilePlays(t *testing.T) {
	for _, test := range []struct {
		game  string
		steps int64
		deals int
	}{{"klondike-draw3", 20_000, 300}, {"klondike", 80_000, 8000}, {"metro", 80_000, 4000}, {"vegas-draw3", 150_000, 2000}} {
		name, deals := test.game, test.deals
		game, dir := must.Get(games.Parse(name)), t.TempDir()
		config := DefaultTD(game)
		config.Steps, config.EvalEpisodes, config.FinalListing = test.steps, 1, 40
		must.Get(TD(background, game, config, Options{Out: dir}))
		learnt, heuristic := meanReward(game, filepath.Join(dir, runs.PolicyFile)+":positions=100", deals), meanReward(game, "heuristic", deals)
		if learnt <= heuristic {
			t.Errorf("%s: it earns %.4f, and the heuristic %.4f", name, learnt, heuristic)
		}
	}
}

func TestARunOfTheTDThatPlayedRivalsGoesOn(t *testing.T) {
	game, dir := must.Get(games.Parse("klondike-draw3")), filepath.Join(t.TempDir(), "run")
	must.Get(0, os.CopyFS(dir, os.DirFS("testdata/run-td-v3")))
	var notes string
	config, options := DefaultTD(game), Options{Out: dir, Resume: true, Note: func(note string) { notes += note }}
	must.Get(Call{Algorithm: "td", Given: map[string]string{"steps": "12500"}}.Apply(&config, options))
	status := must.Get(TD(background, game, config, options))
	if status.Steps < 12500 || status.Steps > 16000 || !strings.Contains(notes, "today's recipe") {
		t.Errorf("it came to step %d, with the notes %q", status.Steps, notes)
	}
	// An untrained network wins 22%, and so few steps teach it little.
	if rate := meanReward(game, filepath.Join(dir, runs.PolicyFile)+":positions=100", 1000); rate < 0.32 {
		t.Errorf("it wins %.3f", rate)
	}
}

// The luck head's loss is that of its own logit alone, so it leaves the value's gradient as it is.
func TestTDLossHasTheGradientOfCrossEntropy(t *testing.T) {
	step := &ValueStep{weight: 0.5, Ends: []ValueEnd{{target: 0.7, afterCard: 0.2}}}
	entropy := func(logit, target float64) float64 {
		p := 1 / (1 + math.Exp(-logit))
		return -target*math.Log(p) - (1-target)*math.Log(1-p)
	}
	slope := func(logit, target float64) float64 {
		return (entropy(logit+1e-4, target) - entropy(logit-1e-4, target)) / 2e-4
	}
	gradient := Outputs{Scores: make([]float32, 1), Values: make([]float32, 1)}
	tdLoss{&TDConfig{LuckWeight: 4}, 1}.at(step, Outputs{Scores: []float32{0.3}, Values: []float32{-1}}, gradient)
	if math.Abs(float64(gradient.Scores[0])-slope(0.3, 0.7)) > 1e-5 || math.Abs(float64(gradient.Values[0])-4*0.5*slope(-0.7, 0.2)) > 1e-5 {
		t.Errorf("got %+v", gradient)
	}
}

// However the cards are tilted, the weights must give each the share of an even draw.
func TestWeightsMakeUpForATiltedDraw(t *testing.T) {
	const draws = 200_000
	p, rng, byCard := &tdPlayer{TDConfig: &TDConfig{Tilt: 0.7}}, env.NewRand(1), []float64{0.001, 0.02, 0.3, 0.05}
	var counts, weights [4]float64
	for range draws {
		place, weight := p.drawCard(byCard, &rng)
		counts[place], weights[place] = counts[place]+1, weights[place]+weight/draws
	}
	for _, weight := range weights {
		if math.Abs(weight-0.25) > 0.01 || counts[2] < 5*counts[0] {
			t.Fatalf("the cards came %v times, with the weights %v", counts, weights)
		}
	}
}
