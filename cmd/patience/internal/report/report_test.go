package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func saveEvaluation(t *testing.T, dir string, game env.Game, players ...agents.Player) eval.Saved {
	config := eval.Config{Game: game, Players: players, Deals: env.Test.Deals(0, 100)}
	result := must(eval.Run(t.Context(), config))
	saved := eval.Saved{Report: result.Report, Examples: must(eval.Examples(t.Context(), config, result))}
	check(saved.Save(dir))
	return saved
}

// saveRun writes a run that has logged these win rates.
func saveRun(dir string, spec env.Spec, deals int, rates ...float64) {
	settings := json.RawMessage(fmt.Sprintf(`{"eval_episodes":%d}`, deals))
	check(runs.Record{Algorithm: "ppo", Game: spec.ID, GameName: spec.Name, Settings: settings}.Write(dir))
	log := must(runs.OpenLog(dir, runs.Mark{}))
	for i, rate := range rates {
		for name, offset := range map[string]float64{runs.WinRate: 0, runs.WinRateLow: -0.01, runs.WinRateHigh: 0.01, "losses/entropy": 1} {
			check(log.Add(name, runs.Point{Step: int64(1000 * i), Seconds: float64(i), Value: rate + offset}))
		}
	}
	check(log.Close())
}

func export(t *testing.T, dir string, game env.Game, player agents.Player) {
	must(datasets.Export(t.Context(), dir, datasets.Config{Game: game, Player: player, Deals: env.Test.Deals(0, 100)}))
}

func write(t *testing.T, dirs ...string) string {
	var page bytes.Buffer
	check(Write(t.Context(), &page, must(Find(t.Context(), dirs)), "test"))
	return page.String()
}

func expect(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
}

func TestHeuristicIsMeasuredOnEachRunsDeals(t *testing.T) {
	game, dir := must(games.Parse("metro:play=optional")), t.TempDir()
	var lines []string
	for _, deals := range []int{30, 170} {
		saveRun(filepath.Join(dir, fmt.Sprint(deals)), game.Spec(), deals, 0.2, 0.5)
		runner, wins := agents.NewRunner(game, must(agents.Heuristic(game)).New(), 0), 0
		for i := range deals {
			if must(runner.Play(t.Context(), env.Validation.Deals(0, deals), i)).Won() {
				wins++
			}
		}
		lines = append(lines, fmt.Sprintf("heuristic on the same deals: %.1f%%", 100*float64(wins)/float64(deals)))
	}
	expect(t, write(t, dir), append(lines, "2 training runs", "is a reconstruction")...)
}

// Evaluations and datasets reach their figures by different roads, and both
// must agree with the table itself.
func TestBlockingLinesAreThoseOfTheStuckCard(t *testing.T) {
	game, dir := must(metro.New(metro.Rules{})), t.TempDir()
	stuck, lost := map[string]int{}, 0
	must(eval.Run(t.Context(), eval.Config{Game: game, Players: []agents.Player{agents.Random()}, Deals: env.Test.Deals(0, 100), Record: func(p *eval.Playthrough) error {
		state := game.NewState().(*metro.State)
		check(state.Reset(must(game.Spec().ParseDeal(p.Deal))))
		for _, action := range p.Actions {
			must(state.Apply(action))
		}
		var table metro.Table
		if state.Table(&table); !p.Won {
			lost++
			for _, line := range game.Rules().Pack[table.Playing[len(table.Playing)-1]].Lines {
				stuck[line]++
			}
		}
		return nil
	}}))
	saveEvaluation(t, filepath.Join(dir, "eval"), game, agents.Random())
	export(t, filepath.Join(dir, "data"), game, agents.Random())
	var p page
	check(p.addEvaluation(t.Context(), filepath.Join(dir, "eval")))
	check(p.addDataset(t.Context(), filepath.Join(dir, "data")))
	if len(p.Games[0].Blocking) != 2 || lost == 0 {
		t.Fatalf("%d charts of %d lost games, want 2", len(p.Games[0].Blocking), lost)
	}
	for _, chart := range p.Games[0].Blocking {
		for _, line := range chart.Lines {
			if want := float64(stuck[line.Name]) / float64(lost); math.Abs(line.Stuck-want) > 1e-9 {
				t.Errorf("%s: %s has %v, want %v", chart.Source, line.Name, line.Stuck, want)
			}
		}
	}
}

func TestDatasetsOnTheSameDealsAreCompared(t *testing.T) {
	game, dir := must(games.Parse("klondike-draw3")), t.TempDir()
	export(t, filepath.Join(dir, "a"), game, agents.Random())
	export(t, filepath.Join(dir, "b"), game, must(agents.Heuristic(game)))
	expect(t, write(t, dir, filepath.Join(dir, "a")), "<p>2 datasets</p>", "heuristic won, random lost", "cards placed in")
}

func TestAnUnknownGameGetsItsCharts(t *testing.T) {
	dir := t.TempDir()
	saved := saveEvaluation(t, dir, must(games.Parse("metro")), agents.Random(), agents.Random())
	saved.Game, saved.Name = "spider-v1", "spider"
	check(saved.Save(dir))
	saveRun(dir, env.Spec{ID: saved.Game, Name: saved.Name}, 10, 0.1, 0.3)
	page := write(t, dir)
	expect(t, page, "<h2>spider</h2>", "Learning", "Win rates", "On the same deals", "How games end")
	if strings.Contains(page, `class="viewer"`) || strings.Contains(page, "heuristic on the same deals") {
		t.Error("the page has a viewer or a heuristic for a game that it does not know")
	}
}

func TestOddCurvesAreDrawn(t *testing.T) {
	for _, rates := range [][]float64{{}, {0}, {1, 1}, {math.NaN(), 0.5, math.Inf(1)}, {1e300, -1e90}, make([]float64, 1000)} {
		dir := t.TempDir()
		saveRun(dir, env.Spec{ID: "spider-v1"}, 10, rates...)
		if page := write(t, dir); strings.Contains(page, "NaN") || strings.Contains(page, "Inf%") || len(page) > 50_000 {
			t.Errorf("the page of %.5v has a number that is none, or is too long at %d bytes", rates[:min(len(rates), 3)], len(page))
		}
	}
}

func TestADamagedExampleIsRefused(t *testing.T) {
	dir := t.TempDir()
	saved := saveEvaluation(t, dir, must(games.Parse("metro")), agents.Random())
	for _, damage := range []func(){
		func() { saved.Examples[0][0].Actions[0] = 400 },
		func() { saved.Examples[0][0].Deal = "1 2" },
		func() { saved.Examples[0][0] = nil },
	} {
		damage()
		check(saved.Save(dir))
		err := Write(t.Context(), new(bytes.Buffer), must(Find(t.Context(), []string{dir})), "")
		if !usage.Is(err) || !strings.Contains(err.Error(), eval.SavedFile) {
			t.Errorf("got %v, want bad input that names the file", err)
		}
	}
	check(os.Remove(filepath.Join(dir, eval.SavedFile)))
	if _, err := Find(t.Context(), []string{dir}); !usage.Is(err) {
		t.Errorf("an empty folder gives %v", err)
	}
}
