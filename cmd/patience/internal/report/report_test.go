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
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/docs/ladders"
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
	config := eval.Config{Game: game, Players: players, Deals: env.Test.Deals(0, 100), Agreement: len(players) > 1}
	must(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dir}))
	return *must(eval.Load(dir))
}

// saveRun writes a run that has logged these win rates.
func saveRun(dir string, spec env.Spec, deals int, rates ...float64) {
	saveRunWith(dir, spec, fmt.Sprintf(`{"eval_episodes":%d}`, deals), rates...)
}

func saveRunWith(dir string, spec env.Spec, settings string, rates ...float64) {
	check(runs.Record{Algorithm: "ppo", Game: spec.ID, GameName: spec.Name, Settings: json.RawMessage(settings)}.Write(dir))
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
	firstRelease := saveEvaluation(t, filepath.Join(dir, "eval"), game, agents.Random())
	firstRelease.Endings = nil
	check(os.Mkdir(filepath.Join(dir, "old"), 0o777))
	check(os.WriteFile(filepath.Join(dir, "old", eval.SavedFile), must(json.Marshal(firstRelease)), 0o666))
	export(t, filepath.Join(dir, "data"), game, agents.Random())
	var p page
	check(p.addEvaluation(t.Context(), filepath.Join(dir, "eval")))
	check(p.addEvaluation(t.Context(), filepath.Join(dir, "old")))
	check(p.addDataset(t.Context(), filepath.Join(dir, "data")))
	if len(p.Games[0].Blocking) != 3 || lost == 0 {
		t.Fatalf("%d charts of %d lost games, want 3", len(p.Games[0].Blocking), lost)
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
	expect(t, write(t, dir, filepath.Join(dir, "a")), "<p>2 datasets</p>", `"agent":"heuristic","won":true`, "cards placed in")
}

func TestAnUnknownGameGetsItsCharts(t *testing.T) {
	dir := t.TempDir()
	saved := saveEvaluation(t, dir, must(games.Parse("metro")), agents.Random(), agents.Random())
	saved.Game, saved.Name = "spider-v1", "spider"
	check(os.WriteFile(filepath.Join(dir, eval.SavedFile), must(json.Marshal(saved)), 0o666))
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
		check(os.WriteFile(filepath.Join(dir, eval.SavedFile), must(json.Marshal(saved)), 0o666))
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

func withLadders(t *testing.T) {
	findGame = func(id string) (env.Game, error) {
		if id == (ladders.Game{}).Spec().ID {
			return ladders.Game{}, nil
		}
		return games.FromID(id)
	}
	t.Cleanup(func() { findGame = games.FromID })
}

func TestAThirdGameGetsAViewer(t *testing.T) {
	withLadders(t)
	dir := t.TempDir()
	saveEvaluation(t, dir, ladders.Game{}, agents.Random())
	expect(t, write(t, dir), "<h2>ladders</h2>", `class="viewer"`, `"name":"turned"`, " → pile ")
}

func TestLinkedFoldersAreIncluded(t *testing.T) {
	dir := t.TempDir()
	saveEvaluation(t, filepath.Join(dir, "elsewhere", "one"), must(games.Parse("metro")), agents.Random())
	check(os.Mkdir(filepath.Join(dir, "results"), 0o777))
	check(os.Symlink(filepath.Join(dir, "elsewhere"), filepath.Join(dir, "results", "exp")))
	check(os.Symlink(filepath.Join(dir, "results"), filepath.Join(dir, "elsewhere", "back")))
	expect(t, write(t, filepath.Join(dir, "results")), "<p>1 evaluation</p>")
}

// savePolicy gives a run the shipped policy, with one weight changed.
func savePolicy(dir string, game env.Game, change float32) string {
	p, path := must(catalog.Shipped(game)), filepath.Join(dir, runs.PolicyFile)
	p.Weights[0] += change
	check(p.Save(path))
	return path
}

func TestASettingHasOneCurveAndOneColour(t *testing.T) {
	game, dir := must(games.Parse("metro")), t.TempDir()
	var last string
	for rate := range 8 {
		for seed := range 1 + 2*(rate/7) {
			run := filepath.Join(dir, "deep", "down", fmt.Sprintf("lr%d-%d", rate, seed))
			saveRunWith(run, game.Spec(), fmt.Sprintf(`{"eval_episodes":20,"learning_rate":%d,"seed":%d}`, rate, seed), 0.1, 0.3+0.1*float64(seed))
			last = savePolicy(run, game, float32(rate+10*seed))
		}
	}
	saveEvaluation(t, filepath.Join(dir, "eval"), game, must(catalog.Parse(game, last, nil)), agents.Random())
	p := &page{}
	for _, kind := range kinds {
		check(kind.add(p, t.Context(), kind.among(must(Find(t.Context(), []string{dir})))))
	}
	s := p.Games[0]
	check(s.finish(t.Context()))
	lines, colours := s.Curves[0].Series, map[int]bool{}
	for _, line := range lines {
		colours[line.Colour] = true
	}
	seeds := lines[len(lines)-1]
	if len(lines) != 8 || len(colours) != 8 || seeds.Name != "learning_rate=7 (3 seeds)" {
		t.Fatalf("got %d curves in %d colours, and the last is %q", len(lines), len(colours), seeds.Name)
	}
	if got := fmt.Sprintf("%.2f %.2f %.2f", seeds.low[1].Value, seeds.values[1].Value, seeds.high[1].Value); got != "0.30 0.40 0.50" {
		t.Errorf("the band and its mean end at %s", got)
	}
	if evaluated := s.WinRates[0].Rows[0].Player; evaluated.Name != "lr7-2" || evaluated.Colour != seeds.Colour || s.Blocking[0].Player != evaluated {
		t.Errorf("the run's policy is evaluated as %+v, want its name, its colour %d and its charts", evaluated, seeds.Colour)
	}
	expect(t, write(t, dir), "Settings compared", "too few seeds to tell", "Where agents differ", ".c9 {")
}
