package compare

import (
	"fmt"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

func TestSavedEvaluationsGiveTheFiguresOfPlaying(t *testing.T) {
	var dirs []string
	var settings []Evaluated
	heuristic := must.Get(agents.Heuristic(metro))
	heuristic.Name = "baseline"
	for _, noise := range []float64{0.8, 0.1} {
		setting := Evaluated{Name: fmt.Sprint(noise)}
		for seed := range 3 {
			dirs = append(dirs, saveRun(t, metro, fmt.Sprintf(`{"noise": %v, "seed": %d}`, noise, seed)))
			player, out := agents.WithEpsilon(heuristic, noise+float64(seed)/100), t.TempDir()
			player.Name, player.Kind = "value", "" // a model of the user's own, whatever its label
			config := eval.Config{Game: metro, Players: []agents.Player{heuristic, player}, Deals: env.Test.Deals(0, 400+10*seed)}
			must.Get(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: out}))
			setting.Evaluations = append(setting.Evaluations, out)
		}
		settings = append(settings, setting)
	}
	got, want := must.Get(Saved(t.Context(), settings)), must.Get(compared(t, dirs...))
	for i, score := range got.Settings {
		if played := want.Settings[i]; score.Seeds != 3 || score.WinRate != played.WinRate || *score.CI95 != *played.CI95 {
			t.Errorf("got %+v, want %+v", score, played)
		}
	}
	if got.Episodes != 400 || got.Settings[0].String() != "folder=0.1" || *got.Pairs[0].CI95 != *want.Pairs[0].CI95 || len(got.Notes) != 1 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
