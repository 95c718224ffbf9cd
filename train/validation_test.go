package train

import (
	"context"
	"math"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train/runs"
)

// fading is a model that plays as each of some players in turn, one for each batch.
type fading struct{ players []agents.Player }

func (*fading) Start(Setup) error                     { return nil }
func (f *fading) Player() (agents.Player, error)      { return f.players[0], nil }
func (*fading) State() (map[string]Tensor, error)     { return nil, nil }
func (*fading) SetState(map[string]Tensor) error      { return nil }
func (f *fading) EncodePolicy(string) ([]byte, error) { return []byte(f.players[0].Name), nil }

// fade trains for one step, from the heuristic to random play.
func fade(t *testing.T, name string, deals int) (Status, string) {
	game, config, dir := must.Get(games.Parse(name)), DefaultConfig(), t.TempDir()
	config.Steps, config.EvalEpisodes = 1, deals
	model := &fading{[]agents.Player{must.Get(agents.Heuristic(game)), agents.Random()}}
	batch := func(context.Context, *Run) (int64, error) {
		model.players = model.players[1:]
		return 1, nil
	}
	return must.Get(Train(t.Context(), game, Algorithm{Name: "fade", Settings: &config, Model: model, Batch: batch}, Options{Out: dir})), dir
}

func TestTheLastValidationIsLargerWhereWinsAreRare(t *testing.T) {
	status, dir := fade(t, "klondike", DefaultConfig().EvalEpisodes)
	heuristic := eval.FiguresOf(eval.Scale{}, must.Get(runs.ReadValidation(dir)).HeuristicGames())
	// The best player wins 4.7%.
	if best := eval.Wilson(47*status.Last.Episodes/1000, status.Last.Episodes, 0.95); heuristic.Episodes != status.Last.Episodes || heuristic.CI95[1] >= best[0] {
		t.Errorf("on %d deals the heuristic has %+v, and the best player would have %v", status.Last.Episodes, heuristic, best)
	}
	if status, _ := fade(t, "metro", 100); status.Last.Episodes != 100 {
		t.Errorf("metro was validated on %d deals", status.Last.Episodes)
	}
}

func TestWhereCardsAreTheRewardTheScoreValidates(t *testing.T) {
	status, dir := fade(t, "vegas-draw1", 30)
	if winsTell := status.Best.CI95[0] > status.Last.CI95[1]; status.Best.Step != 0 || winsTell {
		t.Errorf("got %+v", status)
	}
	if logged := must.Get(runs.ReadMetrics(dir))[runs.MeanCards]; len(logged) != 2 || math.Abs(logged[0].Value-status.Best.MeanCards)+math.Abs(logged[1].Value-status.Last.MeanCards) > 1e-5 {
		t.Errorf("logged %v for %+v", logged, status)
	}
}
