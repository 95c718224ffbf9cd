package report

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/train/runs"
)

func TestALoneRunIsRankedAgainstTheStoredHeuristic(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mine")
	saveRun(dir, metroGame.Spec(), "", 1000, 0.2, 0.5)
	expect(t, textOf(write(t, dir)), "mine is best.", "50.0% of 200 validation deals", "heuristic on the same deals (dashed): 25.0%", "is a reconstruction")
}

func TestSettingsAreRankedOverTheirSeeds(t *testing.T) {
	dir := t.TempDir()
	for seed := range 3 {
		for lr, rate := range []float64{0.3, 0.7} {
			run := filepath.Join(dir, fmt.Sprintf("lr%d-%d", lr, seed))
			saveRun(run, metroGame.Spec(), fmt.Sprintf(`"lr":%d,"seed":%d`, lr, seed), 1000, 0.1, rate+0.01*float64(seed))
			savePolicy(run, float32(lr+10*seed))
		}
	}
	ranked := []string{"lr=1 (3 seeds) is best.", "wins 71.0% of 200 validation deals", "the difference is +40.0 points", "Settings compared"}
	page := textOf(write(t, dir))
	expect(t, page, ranked...)
	refuse(t, page, "Note:")

	check(os.Remove(filepath.Join(dir, "lr0-1", runs.PolicyFile)))
	expect(t, textOf(write(t, dir)), append(ranked, "Note: lr0-1/policy.safetensors is missing")...)

	check(os.Remove(filepath.Join(dir, "lr1-1", runs.ValidationFile)))
	check(os.Remove(filepath.Join(dir, "lr1-2", runs.ValidationFile)))
	expect(t, textOf(write(t, dir)), "No setting is clearly best.", "it takes three seeds", "Note: lr1-2/validation.json is missing")
}

func TestRunsWithOneSeedAreOneSeed(t *testing.T) {
	dir := t.TempDir()
	for run := range 3 {
		saveRun(filepath.Join(dir, fmt.Sprint(run)), metroGame.Spec(), `"seed":7`, 1000, 0.2, 0.5+0.1*float64(run))
	}
	page := textOf(write(t, dir))
	expect(t, page, "(3 runs of 1 seed)", "has the same seed")
	refuse(t, page, "(3 seeds)")
}

func TestEachSettingHasItsOwnColour(t *testing.T) {
	s, colours := &section{}, map[string]bool{}
	for range 40 {
		colours[s.newColour()] = true
	}
	if len(colours) != 40 {
		t.Errorf("40 settings have %d colours", len(colours))
	}
}

func TestARetrainedRunIsToldFromItsEvaluation(t *testing.T) {
	dir := t.TempDir()
	run := filepath.Join(dir, "mine")
	saveRun(run, metroGame.Spec(), "", 1000, 0.2, 0.5)
	saveEvaluation(t, filepath.Join(dir, "monday"), metroGame, agent(metroGame, savePolicy(run, 1)), agents.Random())
	page := textOf(write(t, dir))
	expect(t, page, "mine is best.")
	refuse(t, page, "(now)", "safetensors")

	savePolicy(run, 2)
	expect(t, textOf(write(t, dir)), "mine (as it was in monday) is best.", "mine (now)")
}
