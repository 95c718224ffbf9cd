package ladders_test

import (
	"context"
	"fmt"
	"log"
	"math/bits"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
)

// fewest covers the top that the fewest unplaced cards could go on.
type fewest struct {
	game  *metro.Game
	table metro.Table
}

func (f *fewest) Act(view env.View, _ *env.Rand, d *agents.Decision) error {
	view.(*metro.View).Table(&f.table)
	uses := func(action env.Action) int {
		if action == metro.Draw {
			return metro.PackSize
		}
		return bits.OnesCount64(f.game.Matches(f.table.Tops[action]) & f.table.Unplaced)
	}
	d.Action = slices.MinFunc(d.Legal, func(a, b env.Action) int { return uses(a) - uses(b) })
	return nil
}

func Example_agent() {
	game, err := games.Parse("metro")
	if err != nil {
		log.Fatal(err)
	}
	mine := agents.Player{Name: "fewest", New: func() agents.Agent { return &fewest{game: game.(*metro.Game)} }}
	result, err := eval.Run(context.Background(), eval.Config{
		Game: game, Players: []agents.Player{mine, agents.Random()}, Deals: env.Validation.Deals(0, 1000),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("beats random:", result.Pairs[0].CI95[0] > 0)
	// Output: beats random: true
}
