package shipped_test

import (
	"math"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func wins(t *testing.T, name, agent string, deals env.Deals) int {
	t.Helper()
	game := must.Get(games.Parse(name))
	config := eval.Config{Game: game, Players: []agents.Player{must.Get(catalog.Parse(game, agent, nil))}, Deals: deals}
	return must.Get(eval.Run(t.Context(), config)).Agents[0].Wins
}

// The rates are those of docs/results.md, and the deals are others.
func TestPlayersWinNearTheirPublishedRates(t *testing.T) {
	for _, c := range []struct {
		game, agent string
		episodes    int
		rate        float64
	}{
		{"klondike-draw3", "policy", 600, 0.4935},
		{"klondike-draw3", "policy:inputs=relative", 2000, 0.3854},
		{"klondike-draw3", "lookahead", 600, 0.4159},
		{"klondike-draw3", "value", 600, 0.53},
		{"klondike-draw1", "value", 600, 0.75},
		{"klondike-draw1", "policy", 600, 0.7316},
		{"klondike", "policy", 4000, 0.0430},
		{"metro", "policy", 4000, 0.7919},
		{"metro", "policy:inputs=relative", 4000, 0.7724},
		{"metro:play=optional", "policy", 2000, 0.9096},
	} {
		n := float64(c.episodes)
		got := float64(wins(t, c.game, c.agent, env.Validation.Deals(0, c.episodes))) / n
		if standardError := math.Sqrt(c.rate * (1 - c.rate) / n); math.Abs(got-c.rate) > 3*standardError {
			t.Errorf("%s wins %.4f of %s, want about %.4f", c.agent, got, c.game, c.rate)
		}
	}
}

// The counts are the first release's.
func TestVersion1PlaysAsItWasReleased(t *testing.T) {
	for _, c := range []struct {
		game, agent    string
		episodes, want int
	}{
		{"klondike-draw3", "policy:version=1", 300, 143},
		{"klondike-draw1", "policy:version=1", 300, 212},
		{"klondike", "policy:version=1", 1000, 38},
		{"metro", "policy:version=1", 1000, 802},
	} {
		if got := wins(t, c.game, c.agent, env.Validation.Deals(0, c.episodes)); got != c.want {
			t.Errorf("%s wins %d of %d games of %s, want %d", c.agent, got, c.episodes, c.game, c.want)
		}
	}
}
