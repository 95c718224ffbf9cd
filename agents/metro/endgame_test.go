package metro_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	metroagents "github.com/patience-rl/patience/agents/metro"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/must"
)

// winsAfter counts the tables that the best play wins, for a player who cannot
// tell them apart. It knows the game only through its states and observations.
func winsAfter(game env.Game, tables []env.State, action env.Action) (wins int) {
	view, observation := game.NewView(), make([]uint8, game.Spec().ObservationSize())
	alike := map[string][]env.State{}
	for _, table := range tables {
		next := game.NewState()
		next.CopyFrom(table)
		must.Get(next.Apply(action))
		switch next.Status() {
		case env.Won:
			wins++
		case env.Playing:
			next.ViewInto(view)
			view.Encode(observation)
			alike[string(observation)] = append(alike[string(observation)], next)
		}
	}
	for _, group := range alike {
		best := 0
		for _, action := range group[0].Legal(nil) {
			best = max(best, winsAfter(game, group, action))
		}
		wins += best
	}
	return wins
}

const unseen, orders = 4, 24

func everyTable(game env.Game, view env.View, rng *env.Rand) []env.State {
	tables := map[string]env.State{}
	for len(tables) < orders {
		table := game.NewState()
		view.SampleInto(table, rng)
		tables[string(must.Get(table.(*metro.State).MarshalBinary()))] = table
	}
	return slices.Collect(maps.Values(tables))
}

func TestChancesEqualThoseOfPlayingEveryTable(t *testing.T) {
	for _, name := range []string{"metro", "metro:play=optional"} {
		game := must.Get(games.Parse(name)).(*metro.Game)
		solver, agent := metroagents.NewEndgame(game), must.Get(agents.Heuristic(game)).New()
		table, deal, rng, uncertain := env.New(game), game.Spec().NewDeal(), env.NewRand(1), 0
		for number := range int64(60) {
			env.Train.Fill(deal, number)
			must.Get(table.Reset(deal))
			for table.Status() == env.Playing && game.Unseen(table.View()) > unseen {
				var d agents.Decision
				if err := d.Ask(agent, table.View(), &rng); err != nil {
					t.Fatal(err)
				}
				must.Get(table.Step(d.Action))
			}
			if table.Status() != env.Playing {
				continue
			}
			tables := everyTable(game, table.View(), &rng)
			for _, action := range table.View().Legal(nil) {
				want := float64(winsAfter(game, tables, action)) / orders
				if got := solver.Chance(table.View(), action); math.Abs(got-want) > 1e-9 {
					t.Errorf("%s, deal %d, action %d: got %v, want %v", name, number, action, got, want)
				}
				if want > 0 && want < 1 {
					uncertain++
				}
			}
		}
		if uncertain < 10 {
			t.Errorf("%s: only %d actions depended on the cards", name, uncertain)
		}
	}
}
