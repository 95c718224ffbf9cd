package eval_test

import (
	"reflect"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
)

func TestIncludeEqualsPlayingTogether(t *testing.T) {
	game, _ := metro.New(metro.Rules{})
	advice, _ := agents.Advice(game)
	heuristic, _ := agents.Heuristic(game)
	config := eval.Config{Game: game, Players: []agents.Player{agents.Random(), advice, heuristic}, Deals: env.Test.Deals(7, 150), Seed: 3}
	want, err := eval.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	outsider := config.Players[0]
	runner, episodes := agents.NewRunner(game, outsider.New(), config.Seed), make([]agents.Episode, config.Deals.Len())
	for i := range episodes {
		if episodes[i], err = runner.Play(t.Context(), config.Deals, i); err != nil {
			t.Fatal(err)
		}
	}
	config.Players = config.Players[1:]
	got, err := eval.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	if got.Include("short", episodes[1:]) == nil || got.Include("shifted", append(episodes[1:len(episodes):len(episodes)], episodes[0])) == nil {
		t.Error("games of other deals were included")
	}
	if err := got.Include(outsider.Name, episodes); err != nil || !reflect.DeepEqual(got.Report, want.Report) {
		t.Errorf("got %+v, %v\nwant %+v", got.Report, err, want.Report)
	}
}
