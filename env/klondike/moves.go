package klondike

import (
	"github.com/patience-rl/patience/env"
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

const (
	factLegal = iota
	factSafe
	factTurns
	factFaceDown
	factDelay
	factFromStock
	factToHome
	factRank
	factTurnsLost
	factReachLost
	factHomeLost
)

var rowFacts = [...]env.Field{
	factLegal:     {Name: "legal", Max: 1, Meaning: "the row holds an action"},
	factSafe:      {Name: "safe", Max: 1, Meaning: "it sends home a card that nothing can need"},
	factTurns:     {Name: "turns", Max: 1, Meaning: "it turns a face-down card"},
	factFaceDown:  {Name: "face_down", Max: Piles - 1, Scale: 0.25, Meaning: "the face-down cards of the pile that it turns"},
	factDelay:     {Name: "delay", Max: turnDepths, Scale: 0.25, Meaning: "if it turns none, the further actions before one can be turned"},
	factFromStock: {Name: "from_stock", Max: 1, Meaning: "its card comes from the stock or waste"},
	factToHome:    {Name: "to_foundation", Max: 1, Meaning: "its card goes to a foundation"},
	factRank:      {Name: "rank", Max: ranks, Scale: 0.0625, Meaning: "its card's rank, from 1 for an ace; 0 if no card moves"},
	factTurnsLost: {Name: "turns_lost", Max: Piles, Meaning: "how many fewer piles can be turned, by it or later, than in the best row"},
	factReachLost: {Name: "reach_lost", Max: stockSize, Scale: 0.5, Meaning: "how many more stock cards stay out of reach"},
	factHomeLost:  {Name: "home_lost", Max: packSize, Scale: 0.25, Meaning: "how many fewer cards can get to a foundation"},
}

var positionFacts = [...]env.Field{
	{Name: "all_face_down", Max: faceDown, Scale: 0.125, Meaning: "face-down cards"},
	{Name: "talon", Max: stockSize, Scale: 0.0625, Meaning: "cards in the stock and waste"},
	{Name: "placed", Max: packSize, Scale: 0.03125, Meaning: "cards on the foundations"},
}

// rowInputs is the lookahead of klondike-moves-v1.
var rowInputs = actionInputs{limits: lookaheadLimits{moves: 100, endgameMoves: 12, repeats: 1}, extended: true}

func (v *View) encodeMoves(dst []uint8) {
	var actions [mostRows + 1]env.Action // Legal needs one to spare
	legal := v.Legal(actions[:0])
	if v.status == env.Truncated {
		legal = v.LegalBeyondLimit(legal)
	}
	rows := v.mode.mostActions()
	position := dst[rows*len(rowFacts):][:len(positionFacts)]
	clear(dst[:rows*len(rowFacts)])
	var found [mostRows]Lookahead
	for row, p := range v.lookAheadWithin(rowInputs, found[:0], legal) {
		turns, fromStock := inputs.Flag(p.Turns), inputs.Flag(p.From == Stock)
		for fact, value := range [len(rowFacts)]int{
			factLegal:     1,
			factSafe:      inputs.Flag(p.Safe),
			factTurns:     turns,
			factFaceDown:  p.FaceDown,
			factDelay:     p.Delay * (1 - turns),
			factFromStock: fromStock,
			factToHome:    inputs.Flag(p.To == Foundation),
			factRank:      (p.Card.Rank() + 1) * inputs.Flag(p.Card != Unknown),
			factTurnsLost: Piles - p.Turnable - turns,
			factReachLost: int(v.size) - p.Reachable - fromStock,
			factHomeLost:  packSize - p.Home,
		} {
			dst[fact*rows+row] = uint8(value)
		}
	}
	for fact := factTurnsLost; fact < len(rowFacts); fact++ {
		inputs.SubtractLeast(dst[fact*rows:][:len(legal)])
	}
	copy(position, []uint8{uint8(v.faceDownCount()), v.size, uint8(v.Placed())})
}
