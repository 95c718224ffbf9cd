package train

import (
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

// mumbling loses every other game by bad replies, at its first step.
type mumbling struct{ games *int }

func (mumbling) BatchSize() int { return 1 }

func (m mumbling) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return agents.ActAlone(m, view, rng, d)
}

func (m mumbling) ActBatch(questions []agents.Question) error {
	d := questions[0].Decision
	if d.Start {
		*m.games++
	}
	d.Action = d.Legal[0]
	if *m.games%2 == 1 {
		d.Action, d.GiveUp, d.BadReply = 99, true, true
	}
	return nil
}

func TestGamesOfNoStepsKeepTheirPlaceInTheData(t *testing.T) {
	game, dir := must.Get(games.Parse("metro")), t.TempDir()
	player := agents.Shared("mumbling", mumbling{new(int)})
	player.Digest, player.Serial = "mumbling", true
	must.Get(datasets.Export(t.Context(), dir, datasets.Config{Game: game, Player: player, Deals: env.Train.Deals(10, 5)}))
	data := must.Get(openData(game, []string{dir}))
	defer data.seek(0)
	want := game.Spec().NewDeal()
	for i := range 12 {
		var read demonstration
		must.Get(0, data.read(&read))
		env.Train.Fill(want, int64(10+i%5))
		if string(read.deal) != string(want) || (len(read.actions) == 0) != (i%5%2 == 0) {
			t.Errorf("game %d has %d steps, or another's deal", i, len(read.actions))
		}
	}
}
