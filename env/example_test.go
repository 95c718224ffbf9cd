package env_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

// Play one deal, always taking the first action that the mask allows.
func ExampleEnv() {
	game, err := games.Parse("metro:reward=cards")
	if err != nil {
		log.Fatal(err)
	}
	deal := game.Spec().NewDeal()
	env.Train.Fill(deal, 0)

	table, total := env.New(game), 0.0
	step, err := table.Reset(deal)
	for err == nil && !step.Terminated && !step.Truncated {
		step, err = table.Step(env.Action(slices.Index(step.Mask, 1)))
		total += step.Reward
	}
	fmt.Printf("%v with %.0f%% of the cards placed\n", table.Status(), 100*total)
	// Output: stuck with 81% of the cards placed
}
