package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// mostActions is all that there are.
const mostActions = int(Draw) + 1

const (
	factLegal = iota
	factDraws
	factBlocks
	factUnmatched
	factNotTwice
	factRarity
)

var rowFacts = [...]env.Field{
	factLegal:     {Name: "legal", Max: 1, Meaning: "the row holds an action"},
	factDraws:     {Name: "draws", Max: 1, Meaning: "it draws"},
	factBlocks:    {Name: "blocks", Max: 1, Meaning: "the next card is known, and matches no top after it"},
	factUnmatched: {Name: "unmatched", Max: PackSize, Scale: 0.25, Meaning: "how many more of the cards left match no top than in the best row"},
	factNotTwice:  {Name: "not_twice", Max: PackSize, Scale: 0.125, Meaning: "how many more do not match two tops"},
	factRarity:    {Name: "rarity", Max: 255, Scale: 0.0625, Meaning: "as `unmatched`, but a card that matches n of those left counts 32 / (n + 1)"},
}

var positionFacts = [...]env.Field{
	{Name: "playing", Max: stockSize, Scale: 0.125, Meaning: "cards in the Playing Pile"},
	{Name: "stock", Max: stockSize, Scale: 0.03125, Meaning: "cards in the stock"},
}

func (v *View) encodeMoves(dst []uint8) {
	const rowCells = mostActions * len(rowFacts)
	clear(dst[:rowCells])
	dst[rowCells], dst[rowCells+1] = v.playing, v.stock
	var actions [mostActions]env.Action
	legal := v.Legal(actions[:0])
	for row, action := range legal {
		for fact, value := range v.factsOf(action, len(legal) > 1) {
			dst[fact*mostActions+row] = uint8(min(value, 255))
		}
	}
	for fact := factUnmatched; fact < len(rowFacts); fact++ {
		inputs.SubtractLeast(dst[fact*mostActions:][:len(legal)])
	}
}

// factsOf leaves out what is stated against other rows, unless there are some.
func (v *View) factsOf(action env.Action, hasRivals bool) (facts [len(rowFacts)]int) {
	matches, tops, left := &v.game.matches, v.tops, allCards&^v.stacked
	next := uint8(Unknown)
	if action != Draw {
		tops[action] = v.seen[v.playing-1]
		left &^= cardBit(tops[action])
		if v.playing > 1 {
			next = v.seen[v.playing-2]
		}
	}
	var once, twice uint64
	for _, top := range tops {
		twice |= once & matches[top&63]
		once |= matches[top&63]
	}
	facts[factLegal], facts[factDraws] = 1, inputs.Flag(action == Draw)
	facts[factBlocks] = inputs.Flag(next != uint8(Unknown) && once&cardBit(next) == 0)
	if !hasRivals {
		return facts
	}
	facts[factUnmatched], facts[factNotTwice] = cardset.Count(left&^once), cardset.Count(left&^twice)
	for cards := left &^ once; cards != 0; cards &= cards - 1 {
		facts[factRarity] += int(32 / uint8(cardset.Count(matches[cardset.Lowest(cards)&63]&left)+1))
	}
	return facts
}
