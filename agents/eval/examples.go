package eval

import "fmt"

// The bounds on an evaluation's examples.
const (
	examplesOfAKind = 3 // that have the same winners
	maxExamples     = 24
	maxExampleSteps = 1 << 20
)

// exampleSet holds the first few deals for each set of winners, with every player's game.
type exampleSet struct {
	deals  [][]*Playthrough
	ofKind map[string]int
	steps  int
}

// takes reports whether there is room for a deal, and if so counts it.
func (e *exampleSet) takes(winners []bool, steps int) bool {
	if len(e.deals) == maxExamples || e.steps+steps > maxExampleSteps {
		return false
	}
	kind := fmt.Sprint(winners)
	if e.ofKind[kind] == examplesOfAKind {
		return false
	}
	addCount(&e.ofKind, kind, 1)
	e.steps += steps
	return true
}

// add offers the examples of a later shard.
func (e *exampleSet) add(deals [][]*Playthrough) {
	for _, games := range deals {
		winners, steps := make([]bool, len(games)), 0
		for i, game := range games {
			winners[i], steps = game.Won, steps+len(game.Actions)
		}
		if e.takes(winners, steps) {
			e.deals = append(e.deals, games)
		}
	}
}

// examples chooses among the games that were kept.
func (e *evaluation) examples() [][]*Playthrough {
	kept := e.Deals.Len()
	for _, p := range e.passes {
		kept = min(kept, len(p.firstGames))
	}
	var chosen exampleSet
	winners := make([]bool, len(e.passes))
	for i := range kept {
		steps := 0
		for index, p := range e.passes {
			winners[index] = p.firstGames[i].Won()
			steps += len(p.firstGames[i].Actions)
		}
		if !chosen.takes(winners, steps) {
			continue
		}
		var games []*Playthrough
		for _, p := range e.passes {
			games = append(games, p.playthrough(&p.firstGames[i], 0))
		}
		chosen.deals = append(chosen.deals, games)
	}
	return chosen.deals
}
