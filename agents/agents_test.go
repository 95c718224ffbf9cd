package agents_test

import (
	"math"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

func parse(t *testing.T, name string) env.Game {
	t.Helper()
	game, err := games.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func random(env.Game) (agents.Player, error) { return agents.Random(), nil }

// The rates of Metro, and of random Klondike, come from an independent simulation.
func TestWinRates(t *testing.T) {
	const episodes = 20_000
	for _, each := range []struct {
		game      string
		player    func(env.Game) (agents.Player, error)
		low, high float64
	}{
		{"metro", random, 0.251, 0.271},
		{"metro", agents.Advice, 0.504, 0.524},
		{"metro", agents.Heuristic, 0.72, 0.74},
		{"metro:play=optional", random, 0.008, 0.014},
		{"klondike-draw3", random, 0.052, 0.062},
		{"klondike-draw3", agents.Heuristic, 0.13, 1},
	} {
		game := parse(t, each.game)
		player, err := each.player(game)
		if err != nil {
			t.Fatal(err)
		}
		runner, wins := agents.NewRunner(game, player.New(), 0), 0.0
		for i := range episodes {
			episode, err := runner.Play(t.Context(), env.Validation.Deals(0, episodes), i)
			if err != nil {
				t.Fatal(err)
			}
			if episode.Won() {
				wins++
			}
		}
		if rate := wins / episodes; rate < each.low || rate > each.high {
			t.Errorf("%s wins %.4f of %s, want %v to %v", player.Name, rate, each.game, each.low, each.high)
		}
	}
}

func TestProbsAreTheChancesOfEachAction(t *testing.T) {
	const tries = 20_000
	game := parse(t, "klondike-draw1")
	table, deal, rng := env.New(game), game.Spec().NewDeal(), env.NewRand(1)
	env.Train.Fill(deal, 0)
	if _, err := table.Reset(deal); err != nil {
		t.Fatal(err)
	}
	heuristic, _ := agents.Heuristic(game)
	for _, player := range []agents.Player{agents.Random(), heuristic, agents.WithEpsilon(heuristic, 0.3), agents.WithEpsilon(agents.Random(), 0.5)} {
		agent, taken, claimed := player.New(), map[env.Action]float64{}, map[env.Action]float32{}
		var d agents.Decision
		for range tries {
			if err := d.Ask(agent, table.View(), &rng); err != nil {
				t.Fatal(err)
			}
			taken[d.Action]++
			claimed[d.Action] = d.Prob()
		}
		for action, count := range taken {
			if math.Abs(count/tries-float64(claimed[action])) > 0.012 || len(d.Legal) < 3 {
				t.Errorf("%s took action %d of %v in %.3f of its tries, but says %v", player.Name, action, d.Legal, count/tries, claimed[action])
			}
		}
	}
}
