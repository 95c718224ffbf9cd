package agents_test

import (
	"math"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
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

func countWins(t *testing.T, game env.Game, player agents.Player, deals env.Deals) int {
	t.Helper()
	return must.Get(eval.Run(t.Context(), eval.Config{Game: game, Players: []agents.Player{player}, Deals: deals})).Agents[0].Wins
}

func TestTheHeuristicPlaysAsWellByHand(t *testing.T) {
	// The wins are those of version 0.1.0, with progress actions.
	for name, want := range map[string]int{
		"klondike-draw1:return=yes": 2421, "klondike-draw1:return=no": 2421, "klondike-draw3:return=yes": 649,
		"klondike-draw3:runs=one-or-all": 618, "klondike-draw3:passes=3": 220,
	} {
		wins := func(name string) int {
			game := parse(t, name)
			return countWins(t, game, must.Get(agents.Heuristic(game)), env.Test.Deals(0, 4000))
		}
		if progress, byHand := wins(name), wins(name+",actions=atomic"); progress != want || 100*byHand < 95*want {
			t.Errorf("%s: it wins %d with progress actions and %d by hand, want %d", name, progress, byHand, want)
		}
	}
}

func TestTheHeuristicDoesNotShuttleAQueen(t *testing.T) {
	game := parse(t, "klondike-draw1:actions=atomic")
	deal := must.Get(game.Spec().ParseDeal("5S 6C AC 2H 5C TS QC 7H 8H JS 7C 6D TH AD 8D KC 2S 4H KD 2C JD JH 9D 4C 9C 8C " +
		"QS 3D 5H 3H QH TD 6H 3C KS AS JC KH 6S 4S 9S QD 5D 4D 3S TC 7D 9H 7S AH 2D 8S"))
	if countWins(t, game, must.Get(agents.Heuristic(game)), env.ListDeals([]env.Deal{deal})) != 1 {
		t.Error("it lost")
	}
}
