package datasets_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

func Example() {
	game, err := games.Parse("klondike-draw3")
	if err != nil {
		log.Fatal(err)
	}
	first := agents.Func(func(view env.View, rng *env.Rand, d *agents.Decision) error {
		d.Action = d.Legal[0] // the view holds no hidden card
		return nil
	})
	dir, _ := os.MkdirTemp("", "rollouts")
	defer func() { _ = os.RemoveAll(dir) }()
	written, err := datasets.Export(context.Background(), dir, datasets.Config{
		Game: game, Player: agents.Shared("first", first), Deals: env.Train.Deals(0, 1000),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("won %d of %d games in %d steps\n", written.Wins, written.Episodes, written.Steps)
	// Output: won 57 of 1000 games in 26320 steps
}
