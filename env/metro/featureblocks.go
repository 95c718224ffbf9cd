package metro

import (
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

const (
	draws   = stockSize / drawSize
	degrees = 9
	shares  = 16
	// depths is how far down the Playing Pile known cards are told apart.
	depths = 6
	odds   = 8
)

// The inputs of metro-actions-v1. They count matches and name no station, so
// they suit any pack. Saved policies depend on every block's order, size and
// meaning, which a golden test pins: a change needs a new set.
var featureLayout inputs.Layout

// Inputs that describe the position.
var (
	inStock      = featureLayout.Line(draws + 1)
	inPlaying    = featureLayout.Line(20)
	inUnseenLeft = featureLayout.Grid(2, degrees)
	inKnownLeft  = featureLayout.Grid(2, degrees)
	inShareNow   = featureLayout.Line(shares + 1)
	inCardDegree = featureLayout.Line(degrees)
)

// Inputs that describe the table after an action.
var (
	inKindStock  = featureLayout.Grid(2, draws+1)
	inKindPile   = featureLayout.Grid(2, 20)
	inUnseen     = featureLayout.Grid(3, degrees)
	inUnseenGap  = featureLayout.Grid(degrees, degrees)
	inKnown      = featureLayout.Grid(depths, 3)
	inKnownRare  = featureLayout.Grid(3, degrees)
	inKnownGap   = featureLayout.Grid(depths, degrees)
	inKnownChain = featureLayout.Grid(depths, 2)
	inTop        = featureLayout.Grid(degrees, degrees)
	inCovered    = featureLayout.Grid(degrees, degrees)
	inLost       = featureLayout.Grid(2, degrees)
	inGained     = featureLayout.Grid(2, degrees)
	inShare      = featureLayout.Line(shares + 1)
	inShareTwice = featureLayout.Line(shares + 1)
	inShareNext  = featureLayout.Line(shares + 1)
	inRun        = featureLayout.Grid(3, 6)
	inBehindNow  = featureLayout.Line(8)
	inBehindNext = featureLayout.Line(12)
	inOrphan     = featureLayout.Line(1)
	inRisk       = featureLayout.Grid(2*degrees, odds)
	inKnownRisk  = featureLayout.Grid(depths, odds)
	inKnownHope  = featureLayout.Grid(depths, odds)
)

// classes gives each count of cards the number of edges that it reaches.
func classes(edges ...int) (table [65]uint16) {
	for _, edge := range edges {
		for count := edge; count < len(table); count++ {
			table[count]++
		}
	}
	return table
}

// degreeClass groups counts of matching cards, finely where they are few.
var degreeClass = classes(1, 2, 3, 4, 6, 8, 12, 18)

// degree returns the class of a set's size.
func degree(cards uint64) int { return int(degreeClass[cardset.Count(cards)]) }

// share returns part over whole, to the nearest sixteenth.
func share(part, whole int) int { return (shares*part + whole/2) / max(whole, 1) }

// chance groups the share of whole that lies in part, in 24ths. Only none is class 0.
func chance(part, whole uint64) int {
	size := max(cardset.Count(whole), 1)
	return (24*cardset.Count(part&whole) + size - 1) / size
}
