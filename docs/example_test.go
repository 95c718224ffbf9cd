// Package docs_test runs the Go code that the manual shows, other than that of its third game.
package docs_test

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

// firstOfMany takes the first legal action, in up to 64 games at once.
type firstOfMany struct{}

func (firstOfMany) BatchSize() int { return 64 }

func (firstOfMany) ActBatch(questions []agents.Question) error {
	for _, q := range questions {
		q.Action = q.Legal[0] // a network would encode every q.View, and run once
	}
	return nil
}

func (f firstOfMany) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return f.ActBatch([]agents.Question{{View: view, Rand: rng, Decision: d}})
}

// A game earns 1 if it is won, so the returns of the first steps count the wins.
// They are those of the same agent, one game at a time, in the example of package datasets.
func Example() {
	game, err := games.Parse("klondike-draw3")
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "rollouts")
	defer func() { _ = os.RemoveAll(dir) }()
	var agent agents.BatchAgent = firstOfMany{}
	config := datasets.Config{Game: game, Player: agents.Shared("first", agent), Deals: env.Train.Deals(0, 1000)}
	if _, err := datasets.Export(context.Background(), dir, config); err != nil {
		log.Fatal(err)
	}
	dataset, err := datasets.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	returns := 0.0
	for t, err := range dataset.Transitions(game) {
		if err != nil {
			log.Fatal(err)
		}
		if t.Step.Number == 0 {
			returns += t.Return
		}
	}
	fmt.Println(returns)
	// Output: 57
}
