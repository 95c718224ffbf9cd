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

// blankRows goes by the number of rows.
var blankRows = func() (table [mostRows + 1][]uint8) {
	for rows := range table {
		table[rows] = inputs.Blank(rowFacts[:], rows)
	}
	return table
}()

var noOutcomes [2]outcome

func (v *View) encodeMoves(dst []uint8) {
	var actions [mostRows]env.Action
	legal := v.Legal(actions[:0])
	if v.status == env.Truncated {
		legal = v.LegalBeyondLimit(legal)
	}
	d := describers.Get().(*describer)
	// Rows are compared with their mean, so what a lookahead would find for all of them alike does not show.
	outcomes := noOutcomes[:]
	if len(legal) > 2 || len(legal) == 2 && !v.mode.alike(legal[0], legal[1]) {
		d.View = v
		d.lookAhead(legal, rowInputs)
		d.View, outcomes = nil, d.outcomes
	}
	for row, action := range legal {
		d.facts.set(row, v, action, &outcomes[row])
	}
	rows := v.mode.mostActions()
	copy(dst, blankRows[rows])
	for fact := range rowFacts {
		inputs.WriteFact(dst[fact*rows:][:rows], &rowFacts[fact], d.facts[fact][:len(legal)])
	}
	describers.Put(d)
	copy(dst[rows*len(rowFacts):], []uint8{uint8(v.faceDownCount()), v.size, uint8(v.Placed())})
}

// factTable has the values of the rowFacts, in order, for each row.
type factTable [len(rowFacts)][mostRows]int

func (t *factTable) set(row int, v *View, action env.Action, after *outcome) {
	move := v.Move(action)
	turned, delay := 0, after.found.delay()+1
	if move.Turns {
		turned, delay = int(v.down[move.From]), 0
	}
	turnable := turned
	for cards := after.found.turnable; cards != 0; cards &= cards - 1 {
		turnable += int(after.down[after.pileOf(cardset.Lowest(cards))])
	}
	t[0][row] = 1
	t[1][row] = inputs.Flag(move.From == Stock)
	t[2][row] = inputs.Flag(move.To == Foundation)
	t[3][row] = quarters * turned
	t[4][row] = quarters * delay
	t[5][row] = quarters * turnable
	t[6][row] = quarters * cardset.Count(after.talon&^after.found.reach)
	t[7][row] = quarters * cardset.Count(after.found.home)
}
