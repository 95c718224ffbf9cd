package eval_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func TestTheScoreAgreesWithTheRecordedGames(t *testing.T) {
	const deals = 2000
	game := must.Get(games.Parse("vegas-draw3"))
	var placed []float64
	r := mustRun(t, eval.Config{
		Game: game, Players: []agents.Player{must.Get(agents.Heuristic(game)), agents.Random()}, Deals: env.Test.Deals(0, deals),
		Record: func(p *eval.Playthrough) error {
			placed = append(placed, float64(strings.Count(strings.Join(p.Moves, " "), "-f")))
			return nil
		},
	})
	leads := make([]float64, deals)
	floats.SubTo(leads, placed[:deals], placed[deals:])
	// With so many deals, both intervals are nearly the textbook's.
	check := func(what string, mean float64, interval eval.Interval, values []float64) {
		want, deviation := stat.MeanStdDev(values, nil)
		margin := 1.96 * deviation / math.Sqrt(deals)
		if math.Abs(mean-want) > 1e-9 || math.Abs(interval[0]-want+margin) > 0.05*margin || math.Abs(interval[1]-want-margin) > 0.05*margin {
			t.Errorf("%s: got %v in %v, want %v ± %v", what, mean, interval, want, margin)
		}
	}
	score, pair := r.Agents[0], r.Pairs[0]
	check("the score", score.MeanCards, score.CardsCI95, placed[:deals])
	check("the difference", pair.CardsDifference, pair.CardsCI95, leads)
	if *score.Dollars != 5*score.MeanCards-52 || score.DollarsCI95[0] != 5*score.CardsCI95[0]-52 || pair.CardsPHolm > 1e-9 {
		t.Errorf("got %+v and %+v", score, pair)
	}
}

func TestWithoutLuckIsOfTheScoreWhereThatIsTheReward(t *testing.T) {
	r := mustRun(t, luckConfig("klondike-draw3:reward=cards", 100, "heuristic", "random"))
	if plain, free := r.Pairs[0], r.WithoutLuck[0]; !free.OfCards || free.Difference < plain.CardsCI95[0] || free.Difference > plain.CardsCI95[1] || plain.CardsCI95[0] < 0 {
		t.Errorf("got %+v, beside %+v", free, plain)
	}
}
