package train

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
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
		if hasSteps := len(read.actions) > 0; hasSteps != (i%5%2 == 1) || hasSteps && read.deal != game.Spec().FormatDeal(want) {
			t.Errorf("game %d has %d steps, or another's deal", i, len(read.actions))
		}
	}
}

func TestHeldOutDealsAreRefusedByEveryRoute(t *testing.T) {
	for _, name := range []string{"metro", "klondike-draw3"} {
		game := must.Get(games.Parse(name))
		spec, state := game.Spec(), game.NewState()
		for _, split := range []env.Split{env.Train, env.Validation, env.Test} {
			deal := spec.NewDeal()
			split.Fill(deal, 77_777)
			must.Get(0, state.Reset(deal))
			cards, opening, move := spec.FormatDeal(deal), env.FormatState(game, state), string(state.AppendMoves(nil, state.Legal(nil)[0]))
			must.Get(state.Apply(state.Legal(nil)[0]))
			later := split.Mark(env.FormatState(game, state))
			check := func(route string, err error) {
				if isRefused := usage.Is(err) && strings.Contains(err.Error(), "holds "+string(split)); isRefused != (split != env.Train) || !isRefused && err != nil {
					t.Errorf("%s, %s split, %s: got %v", name, split, route, err)
				}
			}
			export := func(deals env.Deals) string {
				dir := t.TempDir()
				must.Get(datasets.Export(t.Context(), dir, datasets.Config{Game: game, Player: agents.Random(), Deals: deals}))
				return dir
			}
			open := func(dir string) error {
				_, err := openData(game, []string{dir})
				return err
			}
			path := filepath.Join(t.TempDir(), "list")
			for route, text := range map[string]string{
				"an opening position": opening, "a later one": later, "that in JSON": fmt.Sprintf(`{"deal":%q}`, later),
				"a deal in JSON": fmt.Sprintf(`{"deal":%q}`, cards), "with moves": fmt.Sprintf(`{"deal":%q,"moves":["%s"]}`, cards, strings.ReplaceAll(move, " ", `","`)),
			} {
				must.Get(0, os.WriteFile(path, []byte(text), 0o666))
				_, err := Curriculum{Positions: path}.read(game)
				check(route, err)
				check("a dataset of "+route, open(export(must.Get(env.DealPositions([]env.Position{must.Get(env.ParsePosition(game, text))}, 0)))))
			}
			must.Get(0, os.WriteFile(path, []byte(cards), 0o666))
			_, err := Curriculum{Deals: path}.read(game)
			check("a deal", err)
			check("a dataset of the split", open(export(split.Deals(1e9, 1))))

			// An earlier release did not say where a list came from.
			dir := export(env.ListDeals([]env.Deal{deal}))
			part := dataPart{Dataset: must.Get(datasets.Open(dir))}
			part.List = env.List{}
			check("an earlier release's dataset", part.checkTrainable(game))
		}
	}
}
