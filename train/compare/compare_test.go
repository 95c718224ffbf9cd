package compare

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train/runs"
)

var metro = must.Get(games.Parse("metro"))

func saveRun(t *testing.T, game env.Game, settings string, sources ...runs.Source) string {
	dir, spec := t.TempDir(), game.Spec()
	must.Get(0, runs.Record{Algorithm: "ppo", Game: spec.ID, GameName: spec.Name, Settings: json.RawMessage(settings), Sources: sources}.Write(dir))
	return dir
}

// compared stands the heuristic, with as much noise as a run's settings say, in for its policy.
func compared(t *testing.T, dirs ...string) (*Result, error) {
	return Run(t.Context(), Config{Game: metro, Runs: dirs, Deals: env.Test.Deals(0, 400), Load: func(path string) (agents.Player, error) {
		var settings struct{ Noise, Seed float64 }
		err := json.Unmarshal(must.Get(runs.ReadRecord(filepath.Dir(path))).Settings, &settings)
		return agents.WithEpsilon(must.Get(agents.Heuristic(metro)), settings.Noise+settings.Seed/100), err
	}})
}

func TestSeedsOfASettingAreOne(t *testing.T) {
	var dirs []string
	for seed := range 3 {
		for _, noise := range []float64{0.8, 0} {
			dirs = append(dirs, saveRun(t, metro, fmt.Sprintf(`{"noise": %v, "seed": %d, "hidden": [64, 32], "log_every": %d}`, noise, seed, seed)))
		}
	}
	result := must.Get(compared(t, dirs...))
	best, pair := result.Settings[0], result.Pairs[0]
	if len(result.Settings) != 2 || best.String() != "noise=0" || !slices.Equal(best.Runs, []string{dirs[1], dirs[3], dirs[5]}) || !pair.Significant || len(result.Notes) > 0 {
		t.Errorf("got %+v", result)
	}
	if best.CI95[0] > 0.73 || best.CI95[1] < 0.73 {
		t.Errorf("the heuristic wins 73%%, but its interval is %v", best.CI95)
	}
}

func TestRunsWithOneSeedCountOnce(t *testing.T) {
	result := &Result{Starts: env.Test.Deals(0, 4).Starts(metro.Spec())}
	var played []Played
	for i, outcomes := range []runs.Outcomes{"1100", "1110", "0001"} {
		played = append(played, Played{Dir: saveRun(t, metro, fmt.Sprintf(`{"seed":%d}`, i/2)), Name: fmt.Sprint("run ", i), Games: outcomes.Games(nil)})
	}
	result.Add(Setting{}, played)
	if score := result.Settings[0]; score.Seeds != 2 || score.WinRate != 0.375 || !strings.HasPrefix(result.Notes[0], "run 1 has the same seed as run 0") {
		t.Errorf("got %+v", result)
	}
}

func TestOneSeedCannotTell(t *testing.T) {
	// A copy of a run is no second seed.
	result := must.Get(compared(t, saveRun(t, metro, `{"noise":0}`), saveRun(t, metro, `{"noise":0}`), saveRun(t, metro, `{"noise":1}`)))
	pair := result.Pairs[0]
	if result.Settings[0].CI95 != nil || pair.CI95 != nil || pair.Significant || !strings.Contains(strings.Join(result.Notes, " "), "cannot tell") {
		t.Errorf("got %+v", result)
	}
}

func TestFilesAreComparedByTheirContents(t *testing.T) {
	from := func(path, digest string) string {
		return saveRun(t, metro, fmt.Sprintf(`{"init":%q}`, path), runs.Source{Setting: "init", Path: path, Digest: digest})
	}
	if settings := must.Get(Group([]string{from("a", "1"), from("copy-of-a", "1"), from("a", "2")})); len(settings) != 2 || len(settings[0].Runs) != 2 {
		t.Errorf("got %+v", settings)
	}
}

func TestRunsOfTwoGamesAreRefused(t *testing.T) {
	_, err := compared(t, saveRun(t, metro, `{}`), saveRun(t, must.Get(games.Parse("klondike")), `{}`))
	if !errors.Is(err, env.ErrMismatch) || !strings.Contains(err.Error(), "a run of klondike, but") {
		t.Errorf("got %v", err)
	}
}

func TestTwoSeedsGiveNoVerdict(t *testing.T) {
	seedsThat := func(win bool, seeds int) []Played {
		return slices.Repeat([]Played{{Games: slices.Repeat([]eval.Outcome{eval.NewOutcome(win, -1)}, 100)}}, seeds)
	}
	for seeds, want := range map[int]string{2: "too few seeds to tell", 3: "A is better"} {
		result := Result{Starts: env.Test.Deals(0, 100).Starts(metro.Spec())}
		result.Add(Setting{}, seedsThat(true, seeds))
		result.Add(Setting{}, seedsThat(false, 10))
		if result.Rank(); result.Pairs[0].Verdict() != want {
			t.Errorf("%d seeds against 10: got %q, want %q", seeds, result.Pairs[0].Verdict(), want)
		}
	}
}

func TestWhereCardsAreTheRewardTheScoreDecides(t *testing.T) {
	vegas := must.Get(games.Parse("vegas-draw1"))
	result := Result{Scale: eval.ScaleOf(vegas), Starts: env.Test.Deals(0, 1000).Starts(vegas.Spec())}
	// The first wins one game in 20, and places 5 cards in the rest. The second never wins, and places 12.
	bold := slices.Repeat(append(slices.Repeat([]eval.Outcome{eval.NewOutcome(false, 5)}, 19), eval.NewOutcome(true, 52)), 50)
	for _, games := range [][]eval.Outcome{bold, slices.Repeat([]eval.Outcome{eval.NewOutcome(false, 12)}, 1000)} {
		result.Add(Setting{}, slices.Repeat([]Played{{Games: games}}, 3))
	}
	result.Rank()
	if best, pair := result.Settings[0], result.Pairs[0]; best.WinRate != 0 || math.Abs(*best.Dollars-8) > 1e-9 || !pair.Significant || math.Abs(pair.CardsDifference-4.65) > 1e-9 {
		t.Errorf("got %+v", result)
	}
}

func TestRunsOfTDAreCompared(t *testing.T) {
	game := must.Get(games.Parse("klondike-draw3"))
	dir := saveRun(t, game, `{}`)
	must.Get(0, os.WriteFile(filepath.Join(dir, runs.PolicyFile), must.Get(os.ReadFile("../../agents/value/shipped/klondike-draw3.safetensors")), 0o666))
	if result := must.Get(Run(t.Context(), Config{Game: game, Runs: []string{dir}, Deals: env.Test.Deals(0, 30)})); result.Settings[0].WinRate < 0.25 {
		t.Errorf("got %+v", result)
	}
}
