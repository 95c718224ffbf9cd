package match

import (
	"math"
	"testing"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

// The win rates are those of docs/results.md, and scripts/calibration.sh makes the full comparison.
func TestOpeningHintsAverageTheSearchsWinRate(t *testing.T) {
	const deals = 80
	for name, winRate := range map[string]float64{"klondike-draw3": 0.58, "metro": 0.81} {
		game, mean := must.Get(games.Parse(name)), 0.0
		adviser := Coach{Game: game, Player: must.Get(catalog.Parse(game, "search:samples=32,playout=2", nil))}.Adviser(0)
		for number := range int64(deals) {
			if hint := must.Get(adviser.Hint(t.Context(), byHand(game, number).Position())); len(hint) > 0 {
				mean += *hint[0].Chance / deals
			}
		}
		if math.Abs(mean-winRate) > 0.07 {
			t.Errorf("%s: hints give %.3f on average, but the search wins %.2f", name, mean, winRate)
		}
	}
}
