package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

const (
	// mostHomeMoves has one for each suit.
	mostHomeMoves = 4
	// mostRows is that of an atomic game, in which each empty pile takes four kings.
	mostRows = 4*Piles + mostHomeMoves + 1
)

// mostActions bounds the legal actions of any table. A top card takes two cards,
// and an empty pile four, but progress actions use only one empty pile.
func (m mode) mostActions() int {
	if m.has(atomic) {
		return mostRows
	}
	toPiles := 4 + 2*(Piles-1)
	if !m.has(anyRuns) {
		// Every top but the highest may cross. Then its twin can take its place, and
		// two cards can go on it. Its own move to that pile is one fewer: that is an
		// action only if it frees a suit's next card, which has no move home itself.
		const perCrosser = 3 - 1
		toPiles = max(toPiles+perCrosser*(Piles-2), 2*Piles+perCrosser*(Piles-1))
	}
	return toPiles + mostHomeMoves + inputs.Flag(!m.has(freeStock))
}

// quarters keeps a count's fraction when the mean is taken from it.
const quarters = 4

var rowFacts = [...]env.Field{
	{Name: "legal", Max: 1, Meaning: "the row holds an action"},
	{Name: "from_stock", Max: 1, Scale: 0.25, Meaning: "its card comes from the stock or waste"},
	{Name: "to_foundation", Max: 1, Scale: 0.25, Meaning: "its card goes to a foundation"},
	inputs.Compared("face_down", 0.25, "the face-down cards of the pile that it turns"),
	inputs.Compared("delay", 0.5, "the further actions that it takes to turn a card, up to 6; 0 if it turns one"),
	inputs.Compared("turnable", 0.25, "the face-down cards of all the piles that can be turned, by it or later"),
	inputs.Compared("out_of_reach", 0.5, "the stock cards that cannot come to the top"),
	inputs.Compared("home", 0.25, "the cards that can get to a foundation"),
}

var positionFacts = [...]env.Field{
	{Name: "all_face_down", Max: faceDown, Scale: 0.0625, Meaning: "face-down cards"},
	{Name: "talon", Max: stockSize, Scale: 0.03125, Meaning: "cards in the stock and waste"},
	{Name: "placed", Max: packSize, Scale: 0.015625, Meaning: "cards on the foundations"},
}

// rowInputs is the lookahead of klondike-moves-v1.
var rowInputs = actionInputs{limits: lookaheadLimits{moves: 100, endgameMoves: 12, repeats: 1}, extended: true}

func (v *View) encodeMoves(dst []uint8) {
	var actions [mostRows + 1]env.Action // Legal needs one to spare
	legal := v.Legal(actions[:0])
	if v.status == env.Truncated {
		legal = v.LegalBeyondLimit(legal)
	}
	d := describers.Get().(*describer)
	defer describers.Put(d)
	d.View = v
	d.lookAhead(legal, rowInputs)
	d.View = nil

	var values [len(rowFacts)][mostRows]int
	for row, action := range legal {
		for fact, value := range v.factsOf(v.Move(action), &d.outcomes[row]) {
			values[fact][row] = value
		}
	}
	rows := v.mode.mostActions()
	for fact := range rowFacts {
		inputs.WriteFact(dst[fact*rows:][:rows], &rowFacts[fact], values[fact][:len(legal)])
	}
	copy(dst[rows*len(rowFacts):], []uint8{uint8(v.faceDownCount()), v.size, uint8(v.Placed())})
}

// factsOf gives the rowFacts in order.
func (v *View) factsOf(move Move, after *outcome) [len(rowFacts)]int {
	turned, delay := 0, after.found.delay()+1
	if move.Turns {
		turned, delay = int(v.down[move.From]), 0
	}
	turnable := turned
	for cards := after.found.turnable; cards != 0; cards &= cards - 1 {
		turnable += int(after.down[after.pileOf(cardset.Lowest(cards))])
	}
	return [...]int{
		1,
		inputs.Flag(move.From == Stock),
		inputs.Flag(move.To == Foundation),
		quarters * turned,
		quarters * delay,
		quarters * turnable,
		quarters * cardset.Count(after.talon&^after.found.reach),
		quarters * cardset.Count(after.found.home),
	}
}
