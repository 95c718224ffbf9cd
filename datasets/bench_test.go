package datasets_test

import (
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

func BenchmarkExport(b *testing.B) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		b.Run(name, func(b *testing.B) {
			game, _ := games.Parse(name)
			for b.Loop() {
				if _, err := datasets.Export(b.Context(), b.TempDir(), datasets.Config{Game: game, Player: agents.Random(), Deals: env.Train.Deals(0, 20000), Workers: 1}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
