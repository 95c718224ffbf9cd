package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/examples/ladders"
	"github.com/patience-rl/patience/internal/usage"
)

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
	export(t, filepath.Join(dir, "data"), game, agents.Random(), 0)
	rows := rowsOf(write(t, dir), "blocked")
	if len(rows) != 2*12 || lost == 0 {
		t.Fatalf("%d bars of %d lost games, want two charts of 12", len(rows), lost)
	}
	for _, row := range rows {
		if want := stuck[row["line"].(string)]; row["blocked"] != float64(want) || row["lost_games"] != float64(lost) {
			t.Errorf("got %v, want %d of %d", row, want, lost)
		}
	}

	defer func(most int) { maxEpisodesReplayed = most }(maxEpisodesReplayed)
	maxEpisodesReplayed = 50
	expect(t, write(t, filepath.Join(dir, "data")), fmt.Sprintf(" of its %d lost games", lost))
}

func TestDatasetsOnTheSameDealsAreCompared(t *testing.T) {
	game, dir := must(games.Parse("klondike-draw3")), t.TempDir()
	export(t, filepath.Join(dir, "a"), game, agents.Random(), 0)
	export(t, filepath.Join(dir, "b"), must(games.Parse("klondike-draw3:observation=planes")), agent(game, "heuristic"), 0)
	expect(t, write(t, dir, filepath.Join(dir, "a")), "<p>2 datasets</p>", `"agent":"heuristic in b"`, "cards placed in")
}

func TestAnUnknownGameGetsItsCharts(t *testing.T) {
	dir := t.TempDir()
	saved := saveEvaluation(t, dir, must(games.Parse("metro")), agents.Random(), agent(metroGame, "advice"))
	saved.Game, saved.Name = "spider-v1", "spider"
	writeJSON(dir, eval.SavedFile, saved)
	saveRun(dir, env.Spec{ID: saved.Game, Name: saved.Name}, "", 1000, 0.1, 0.3)
	page := write(t, dir)
	expect(t, page, "<h2>spider</h2>", "Learning", "advice</span> is best", "Agents compared", "How games end")
	refuse(t, page, `class="viewer"`)
}

func TestOddCurvesAreDrawn(t *testing.T) {
	for _, rates := range [][]float64{{}, {0}, {1, 1}, {math.NaN(), 0.5, math.Inf(1)}, {1e300, -1e90}, make([]float64, 1000)} {
		dir := t.TempDir()
		saveRun(dir, env.Spec{ID: "spider-v1"}, "", 1000, rates...)
		if page := write(t, dir); strings.Contains(page, "NaN") || strings.Contains(page, "Inf%") || len(page) > 80_000 {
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
		writeJSON(dir, eval.SavedFile, saved)
		err := Write(t.Context(), new(bytes.Buffer), must(Find(t.Context(), []string{dir})), "")
		if !usage.Is(err) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want bad input that names the folder", err)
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

func TestAPageHoldsNoPathAndNoCommand(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "private home")
	for i, name := range []string{"a", "b", "c", "d"} {
		saveRun(filepath.Join(dir, "runs", name), metroGame.Spec(), fmt.Sprintf(`"seed":%d,"steps":9000,"init":"%s/%d/first.safetensors","more_data":["%[2]s/x","%[2]s/%[3]d"]`, i, dir, i/2), 1000, 0.2, 0.5)
	}
	saveRun(filepath.Join(dir, "runs", "e"), metroGame.Spec(), `"init":"`+dir+`/other.safetensors"`, 1000, 0.2, 0.5)
	// Earlier releases stored each agent as it was given.
	names := []string{"exec:python3 '" + dir + "/agent.py' --api-key=SECRET1", "exec:python3 '" + dir + "/agent.py' --api-key=SECRET2", "search:policy=" + dir + "/net.safetensors"}
	saveEvaluation(t, filepath.Join(dir, "new"), metroGame, agent(metroGame, "advice"), agent(metroGame, "heuristic"), agents.Random())
	stored := strings.NewReplacer(`"advice"`, `"`+names[0]+`"`, `"heuristic"`, `"`+names[1]+`"`, `"random"`, `"`+names[2]+`"`).
		Replace(regexp.MustCompile(`"agent_kinds":.*?\],`).ReplaceAllString(string(must(os.ReadFile(filepath.Join(dir, "new", eval.SavedFile)))), ""))
	writeJSON(filepath.Join(dir, "old"), eval.SavedFile, json.RawMessage(stored))
	page := write(t, filepath.Join(dir, "runs"), filepath.Join(dir, "old"))
	refuse(t, page, "private", "SECRET", "api-key", "python3")
	expect(t, textOf(page), "search:policy=net.safetensors", "init=as-in-a more_data=as-in-a steps=9000 (2 seeds)", "init=as-in-c", "a is unfinished")
	if ranked := rowsOf(page, "digest"); ranked[0]["agent"] == ranked[1]["agent"] || !strings.HasPrefix(ranked[0]["agent"].(string), "exec:agent.py") {
		t.Errorf("the two programs are ranked as %v", ranked[:2])
	}
}

func TestStoredResultsOfEarlierReleasesAreDrawn(t *testing.T) {
	for _, dir := range []string{"agents/eval/testdata/evaluation-v1", "agents/eval/testdata/evaluation-with-games", "train/testdata/run-v1"} {
		expect(t, textOf(write(t, filepath.Join("../../../..", dir))), "% interval ", " wins ")
	}
}

func TestAGameWithNoActionIsShown(t *testing.T) {
	dir := t.TempDir()
	saved := saveEvaluation(t, dir, metroGame, agents.Random())
	saved.Examples = [][]*eval.Playthrough{{{Agent: "random", Deal: saved.Examples[0][0].Deal}}}
	writeJSON(dir, eval.SavedFile, saved)
	expect(t, write(t, dir), `"frames":[{"w":"The start"`)
}
