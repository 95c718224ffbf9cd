package wire_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/external/wire"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/text"
	"github.com/patience-rl/patience/internal/must"
)

// speaking returns a player that answers each text with reply, and the size of each request.
func speaking(game env.Game, batchSize int, reply func(text string) string) (agents.Player, *[]int) {
	var sizes []int
	agent := must.Get(wire.NewTextAgent(game, batchSize, func(_ context.Context, line []byte) ([]byte, error) {
		var request struct{ Texts []string }
		err := json.Unmarshal(line, &request)
		var replies []string
		for _, text := range request.Texts {
			replies = append(replies, reply(text))
		}
		sizes = append(sizes, len(replies))
		return must.Get(json.Marshal(map[string]any{"replies": replies})), err
	}))
	return agents.Player{Name: "speaking", Digest: "speaking", Serial: true, New: func() agents.Agent { return agent }}, &sizes
}

func playAll(t *testing.T, job agents.Job[struct{}]) (episodes []agents.Episode) {
	t.Helper()
	job.Detail = agents.KeepActions
	job.Consume = func(games []agents.Played[struct{}]) error {
		for _, game := range games {
			episodes = append(episodes, game.Episode)
		}
		return nil
	}
	if err := job.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return episodes
}

// tableIn cuts a text down to its position.
func tableIn(said string) string {
	if _, turn, hasRules := strings.Cut(said, "\n\n"); hasRules {
		said = turn
	} else if _, turn, hasComplaint := strings.Cut(said, "lose the game.\n"); hasComplaint {
		said = turn
	}
	table, _, _ := strings.Cut(said, "Legal moves:")
	return table
}

func TestABuiltInAgentPlaysTheSameGamesByText(t *testing.T) {
	for _, name := range []string{"klondike", "klondike-draw3", "klondike-draw1:passes=2", "metro", "metro:play=optional"} {
		game := must.Get(games.Parse(name))
		heuristic, texts := must.Get(catalog.Parse(game, "heuristic", nil)), must.Get(text.New(game))
		agent, calls, mumbles := heuristic.New(), 0, 0
		// It knows only what the text says, and mumbles now and then.
		player, sizes := speaking(game, 8, func(said string) string {
			if calls++; calls%5 == 0 && !strings.Contains(said, "bad reply 2") {
				mumbles++
				return "hmm"
			}
			var d agents.Decision
			view := must.Get(must.Get(env.ParsePosition(game, tableIn(said))).Views(1, new(env.Rand)))[0]
			if err := d.Ask(agent, view, new(env.Rand)); err != nil || len(d.Legal) < 2 {
				t.Errorf("%s: got %v, or no choice, in:\n%s", name, err, said)
			}
			return "I play [" + texts.Moves([]env.Action{d.Action})[0] + "]"
		})
		job, reports := agents.Job[struct{}]{Game: game, Player: heuristic, Deals: env.Test.Deals(0, 50)}, []int{}
		want := playAll(t, job)
		job.Player, job.Progress = player, func(games int) { reports = append(reports, games) }
		got := playAll(t, job)
		for i := range got {
			mumbles -= got[i].BadReplies
			got[i].BadReplies = 0
		}
		if !reflect.DeepEqual(got, want) || mumbles != 0 {
			t.Errorf("%s: the games differ by text, or %d bad replies were not counted", name, mumbles)
		}
		if slices.Min((*sizes)[:len(*sizes)/2]) != 8 || len(reports) < 25 {
			t.Errorf("%s: want full requests, and progress as games end; got %v and %v", name, *sizes, reports)
		}
	}
}

func TestADatasetKeepsGamesThatBadRepliesLost(t *testing.T) {
	game := must.Get(games.Parse("klondike-draw3"))
	for _, knows := range []string{"A", "no card"} {
		player, _ := speaking(game, 4, func(said string) string {
			if _, moves, _ := strings.Cut(said, "Legal moves: "); strings.HasPrefix(moves, knows) {
				return moves[:4]
			}
			return ""
		})
		dir, deals := filepath.Join(t.TempDir(), "data"), env.Train.Deals(0, 4+36*strings.Count(knows, "A"))
		want := playAll(t, agents.Job[struct{}]{Game: game, Player: player, Deals: deals})
		must.Get(datasets.Export(t.Context(), dir, datasets.Config{Game: game, Player: player, Deals: deals}))
		dataset := must.Get(datasets.Open(dir))
		if err := dataset.Verify(t.Context(), game, datasets.VerifyOptions{Player: &player}); err != nil {
			t.Fatal(err)
		}
		badReplies, cutShort, stepless := 0, 0, 0
		for _, episode := range want {
			stored := must.Get(dataset.Playthrough(episode.Number))
			if stored.EndReason != episode.Status.String() || !slices.Equal(stored.Actions, episode.Actions) {
				t.Errorf("stored %+v, want %+v", stored, episode)
			}
			badReplies += episode.BadReplies
			if episode.Steps == 0 {
				stepless++
			} else if episode.Status == env.BadReplies {
				cutShort++
			}
		}
		for step, err := range dataset.Steps() {
			if must.Get(step, err).Truncated {
				cutShort--
			}
		}
		if got := dataset.Totals().BadReplies; got != badReplies || got < 3*stepless || stepless < 3 || cutShort != 0 {
			t.Errorf("got %d bad replies of %d, %d games of no steps, and %d too few truncated", got, badReplies, stepless, cutShort)
		}
	}
}
