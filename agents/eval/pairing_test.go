package eval

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

func saveWith(t *testing.T, change func(*Config)) string {
	config, dir := smallConfig(200), filepath.Join(t.TempDir(), "saved")
	change(&config)
	must.Get(RunAndSave(t.Context(), config, Outputs{Out: dir}))
	return dir
}

func listOf(game env.Game, numbers ...int64) env.Deals {
	var list []env.Deal
	for _, number := range numbers {
		list = append(list, game.Spec().NewDeal())
		env.Test.Fill(list[len(list)-1], number)
	}
	return env.ListDeals(list)
}

func TestSavedAgentsPairAsIfTheyHadPlayedTogether(t *testing.T) {
	game := smallConfig(0).Game
	random, advice, heuristic := agents.Random(), must.Get(agents.Advice(game)), must.Get(agents.Heuristic(game))
	var backwards, copies []int64
	for i := range int64(60) {
		backwards, copies = append(backwards, 129-i), append(copies, i%20)
	}
	type side struct {
		player  agents.Player
		deals   env.Deals
		repeats int
	}
	for name, c := range map[string]struct {
		a, b   side
		shared env.Deals
		// repeats and distinct are those of the shared games.
		repeats, distinct int
	}{
		"ranges that overlap": {side{random, env.Test.Deals(0, 300), 1}, side{heuristic, env.Test.Deals(100, 300), 1}, env.Test.Deals(100, 200), 1, 200},
		"a list and a split":  {side{advice, listOf(game, backwards...), 1}, side{heuristic, env.Test.Deals(0, 100), 1}, env.Test.Deals(70, 30), 1, 30},
		"unequal repeats":     {side{random, env.Test.Deals(0, 80), 5}, side{heuristic, env.Test.Deals(0, 80), 3}, env.Test.Deals(0, 80), 3, 80},
		"copies":              {side{random, listOf(game, copies...), 1}, side{heuristic, listOf(game, copies...), 1}, listOf(game, copies...), 1, 20},
	} {
		var dirs []string
		for _, s := range []side{c.a, c.b} {
			dirs = append(dirs, saveWith(t, func(config *Config) {
				config.Players, config.Deals, config.Repeats = []agents.Player{s.player}, s.deals, s.repeats
			}))
		}
		together := must.Get(Run(t.Context(), Config{Game: game, Players: []agents.Player{c.a.player, c.b.player}, Deals: c.shared, Repeats: c.repeats, Seed: 5}))
		want := []SharedPair{{Pair: together.Pairs[0], Episodes: c.distinct, AgentB: 1}}
		if got := must.Get(PairSaved(t.Context(), dirs)).Pairs; !reflect.DeepEqual(got, want) || want[0].OnlyB == 0 {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestOneAgentInSeveralEvaluationsIsOneContender(t *testing.T) {
	first := saveWith(t, func(*Config) {})
	later := saveWith(t, func(c *Config) { c.Deals = env.Test.Deals(103, 200) })
	whole := must.Get(Run(t.Context(), smallConfig(300)))
	got := must.Get(PairSaved(t.Context(), []string{first, later}))
	if len(got.Agents) != 2 || got.Agents[1].Wins != whole.Agents[1].Wins || got.Agents[1].CI95 != whole.Agents[1].CI95 || got.Pairs[0].Pair != whole.Pairs[0] {
		t.Errorf("got %+v, want the figures of %+v", got, whole.Report)
	}

	reseeded := saveWith(t, func(c *Config) { c.Seed++ })
	var names []string
	for _, agent := range must.Get(PairSaved(t.Context(), []string{first, reseeded})).Agents {
		names = append(names, agent.Name)
	}
	if want := []string{"random in " + first, "advice", "random in " + reseeded}; !reflect.DeepEqual(names, want) {
		t.Errorf("with another seed: got %q, want %q", names, want)
	}
}

func TestEarlierReleasesPair(t *testing.T) {
	got := must.Get(PairSaved(t.Context(), []string{"testdata/evaluation-with-games", "testdata/evaluation-v1"}))
	stored := must.Get(Load("testdata/evaluation-with-games")).Pairs[0]
	if len(got.Pairs) != 1 || got.Pairs[0].OnlyA != stored.OnlyA || got.Pairs[0].OnlyB != stored.OnlyB {
		t.Errorf("got %+v, want %+v", got.Pairs, stored)
	}
	if len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "evaluation-v1 is not paired") {
		t.Errorf("got the notes %q", got.Notes)
	}
}

func TestListsThatEarlierReleasesStoredAreNotPooledOnAGuess(t *testing.T) {
	game := smallConfig(0).Game
	var dirs []string
	for first := range int64(2) {
		dir := saveWith(t, func(c *Config) { c.Deals = listOf(game, 2*first, 2*first+1) })
		saved := must.Get(Load(dir))
		saved.List, saved.DealsDigest = env.List{}, ""
		must.Get(0, os.WriteFile(filepath.Join(dir, SavedFile), must.Get(json.Marshal(saved)), 0o666))
		dirs = append(dirs, dir)
	}
	if got := must.Get(PairSaved(t.Context(), dirs)); len(got.Agents) != 4 || len(got.Rankings()) != 2 || got.Agents[0].Starts.Noun(2) != "listed deals" {
		t.Errorf("got %+v", got)
	}
}

func TestPositionsThatAnEarlierReleaseStoredAreKnownAsSuch(t *testing.T) {
	got := must.Get(PairSaved(t.Context(), []string{"testdata/evaluation-of-positions", "testdata/evaluation-with-games"}))
	if first := got.Agents[0]; len(got.Agents) != 4 || len(got.Pairs) != 2 || first.Starts.Noun(1) != "position" || first.Kind != "" || !first.HasScore() {
		t.Errorf("got %+v, with %+v", got, first)
	}
}
