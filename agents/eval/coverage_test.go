package eval

import (
	"flag"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

var trials = flag.Int("trials", 600, "samples of each size on which the score's coverage is checked")

// Real games stand for the truth, and each trial draws its deals from them.
func TestTheScoresIntervalAndTestHoldTheirRates(t *testing.T) {
	for _, name := range []string{"vegas-draw1", "vegas-draw3", "metro:reward=cards"} {
		game := must.Get(games.Parse(name))
		heuristic := must.Get(agents.Heuristic(game))
		players := []agents.Player{heuristic, agents.Random(), agents.WithEpsilon(heuristic, 0.1)}
		all := must.Get(Run(t.Context(), Config{Game: game, Players: players, Deals: env.Validation.Deals(0, 20_000)}))
		for _, deals := range []int{10, 30, 100, 1000} {
			rates := simulate(all, deals)
			t.Logf("%s, %d deals: %.3f", name, deals, rates)
			if min(rates.heuristic, rates.random, rates.difference) < 0.93 || max(rates.twins, rates.unlike) > 0.06 || deals == 1000 && rates.difference > 0.98 {
				t.Errorf("%s, %d deals: got %+v", name, deals, rates)
			}
		}
	}
}

// coverage has how often three intervals hold the truth, and how often two pairs with equal means are told apart.
type coverage struct{ heuristic, random, difference, twins, unlike float64 }

func simulate(all *Result, deals int) (c coverage) {
	rng, index := env.NewRand(uint64(deals)), slotIndex{numbered: deals, repeats: 1}
	count := func(rate *float64, happened bool) {
		if happened {
			*rate += 1 / float64(*trials)
		}
	}
	holds := func(interval Interval, truth float64) bool { return interval[0] <= truth && truth <= interval[1] }
	// The gambler is random play that now and then wins outright, and so has the heuristic's mean.
	luck := all.Pairs[0].CardsDifference / (float64(all.Scale.Total) - all.Agents[1].MeanCards)
	for range *trials {
		var heuristic, random, twin, otherTwin, gambler outcomes
		for range deals {
			deal, coin := rng.IntN(all.Episodes), 2*rng.IntN(2)
			heuristic, random, gambler = append(heuristic, all.games[0][deal]), append(random, all.games[1][deal]), append(gambler, all.games[1][deal])
			twin, otherTwin = append(twin, all.games[coin][deal]), append(otherTwin, all.games[2-coin][deal])
			if rng.Float64() < luck {
				gambler[len(gambler)-1] = NewOutcome(true, all.Scale.Total)
			}
		}
		pair := func(a, b outcomes) Pair {
			pair, _ := index.pair(all.Scale, a, b)
			return pair
		}
		count(&c.heuristic, holds(index.figures(all.Scale, heuristic).CardsCI95, all.Agents[0].MeanCards))
		count(&c.random, holds(index.figures(all.Scale, random).CardsCI95, all.Agents[1].MeanCards))
		count(&c.difference, holds(pair(heuristic, random).CardsCI95, all.Pairs[0].CardsDifference))
		count(&c.twins, pair(twin, otherTwin).CardsPValue < 0.05)
		count(&c.unlike, pair(heuristic, gambler).CardsPValue < 0.05)
	}
	return c
}
