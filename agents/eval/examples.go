package eval

import "strconv"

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

// offer takes a deal's games, if there is room for them.
func (e *exampleSet) offer(games []*Playthrough) {
	kind, steps := "", e.steps
	for _, game := range games {
		kind += strconv.FormatBool(game.Won)
		steps += len(game.Actions)
	}
	if len(e.deals) < maxExamples && steps <= maxExampleSteps && e.ofKind[kind] < examplesOfAKind {
		addCount(&e.ofKind, kind, 1)
		e.deals, e.steps = append(e.deals, games), steps
	}
}

// examples chooses among the games that were kept, and spells out only the chosen ones.
func (e *evaluation) examples() [][]*Playthrough {
	kept := e.Deals.Len()
	for _, p := range e.passes {
		kept = min(kept, len(p.firstGames))
	}
	var chosen exampleSet
	for i := range kept {
		var outlines []*Playthrough
		for _, p := range e.passes {
			game := &p.firstGames[i]
			outlines = append(outlines, &Playthrough{Episode: game.Number, Won: game.Won(), Actions: game.Actions})
		}
		chosen.offer(outlines)
	}
	for _, games := range chosen.deals {
		for index, p := range e.passes {
			games[index] = p.playthrough(&p.firstGames[games[index].Episode-e.stored.Start], 0)
		}
	}
	return chosen.deals
}
