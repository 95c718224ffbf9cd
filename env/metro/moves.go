package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// mostActions is all that there are.
const mostActions = int(Draw) + 1

var rowFacts = [...]env.Field{
	{Name: "legal", Max: 1, Meaning: "the row holds an action"},
	{Name: "draws", Max: 1, Meaning: "it draws"},
	inputs.Compared("unmatched", 0.125, "the rarity of the cards left that match no top after it"),
	inputs.Compared("covered", 0.125, "the rarity of those that match the card which it covers"),
	inputs.Compared("next", 0.125, "in quarters, the cards that match a top once an unseen card has been played at its best, on average"),
}

var positionFacts = [...]env.Field{
	{Name: "playing", Max: stockSize, Scale: 0.0625, Meaning: "cards in the Playing Pile"},
	{Name: "stock", Max: stockSize, Scale: 0.015625, Meaning: "cards in the stock"},
}

var blankRows = inputs.Blank(rowFacts[:], mostActions)

func (v *View) encodeMoves(dst []uint8) {
	var actions [mostActions]env.Action
	var values [len(rowFacts)][mostActions]int
	legal := v.Legal(actions[:0])
	for row, action := range legal {
		values[0][row], values[1][row] = 1, inputs.Flag(action == Draw)
		// Most positions have one action, which is its own mean.
		if len(legal) > 1 {
			values[2][row], values[3][row], values[4][row] = v.comparedFacts(action)
		}
	}
	copy(dst, blankRows)
	for fact := range rowFacts {
		inputs.WriteFact(dst[fact*mostActions:][:mostActions], &rowFacts[fact], values[fact][:len(legal)])
	}
	copy(dst[mostActions*len(rowFacts):], []uint8{v.playing, v.stock})
}

func (v *View) comparedFacts(action env.Action) (unmatched, covered, next int) {
	p := v.after(action)
	if action != Draw {
		covered = p.rarity(p.matches[v.tops[action]&63] & p.left)
	}
	unseen := v.unturnedCards()
	p.measure(unseen)
	return p.rarity(p.left &^ p.once), covered, 4 * p.next / max(cardset.Count(unseen), 1)
}

// rarity counts 32 / (n + 1) for each card that matches n of those left.
func (p *afterstate) rarity(cards uint64) int {
	sum := 0
	for ; cards != 0; cards &= cards - 1 {
		sum += reciprocals[cardset.Count(p.matches[cardset.Lowest(cards)&63]&p.left)&63]
	}
	return 32 * sum >> fractionBits
}

const fractionBits = 16

// reciprocals[n] is 1 / (n + 1), in whole numbers so that every machine gives the same sums.
var reciprocals = func() (table [64]int) {
	for n := range table {
		table[n] = 1 << fractionBits / (n + 1)
	}
	return table
}()
