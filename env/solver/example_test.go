package solver_test

import (
	"fmt"
	"log"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/solver"
)

// Which opening actions keep a deal winnable?
func Example() {
	game, err := games.Parse("klondike-draw3")
	if err != nil {
		log.Fatal(err)
	}
	s, err := solver.New(game, solver.Options{ProgressOnly: true})
	if err != nil {
		log.Fatal(err)
	}
	deal, start, next := game.Spec().NewDeal(), game.NewState(), game.NewState()
	env.Validation.Fill(deal, 1)
	if err := start.Reset(deal); err != nil {
		log.Fatal(err)
	}
	s.Reset(start)
	for _, action := range start.Legal(nil) {
		next.CopyFrom(start)
		if _, err := next.Apply(action); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: %s\n", start.AppendMoves(nil, action), s.SolveLater(next, solver.DefaultMaxStates).Verdict)
	}
	// Output:
	// AH-f: winnable
	// draw draw draw draw 3C-2: winnable
	// 4D-4: winnable
	// 5S-3: winnable
	// draw 8S-6: winnable
}
