package report

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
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

func TestARunIsRankedWhateverLiesBesideIt(t *testing.T) {
	dir := t.TempDir()
	saveRun(filepath.Join(dir, "mine"), metroGame.Spec(), "", 1000, 0.2, 0.5)
	export(t, filepath.Join(dir, "data"), metroGame, agents.Random(), 0)
	saveEvaluationOf(t, filepath.Join(dir, "eval"), eval.Config{Game: metroGame, Players: []agents.Player{agents.Random()}, Deals: env.Validation.Deals(0, 150)})
	page := write(t, dir)
	expect(t, answerOf(page), "mine is best.", "on the same 200 deals", "of 100 test deals")
	if got := rowsOf(page, "shared_deals")[1]; got["a"] != "mine" || got["b"] != "random" || got["shared_deals"] != 150.0 {
		t.Errorf("the run is compared with the evaluation as %v", got)
	}
}

func TestAnUnfinishedRunIsCalledSo(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mine")
	saveRun(dir, metroGame.Spec(), `"steps":5000000`, 1000, 0.05)
	expect(t, answerOf(write(t, dir)), "heuristic is best so far.", "mine is unfinished, and was judged at step 0 of 5,000,000.")
}

func TestEverySettingThatDiffersIsShown(t *testing.T) {
	dir := t.TempDir()
	for i := range 4 {
		saveRun(filepath.Join(dir, fmt.Sprint(i)), metroGame.Spec(), fmt.Sprintf(`"seed":%d,"lr":%d,"games":%[2]d,"clip":%[2]d`, i, i/2), 1000, 0.1, 0.3+0.1*float64(i))
	}
	expect(t, answerOf(write(t, dir)), "clip=1 games=1 lr=1 (2 seeds)", "clip=0 games=0 lr=0 (2 seeds)")
}
