package klondike

import (
	"fmt"
	"strings"

	"github.com/patience-rl/patience/env"
)

// Explain implements text.Explainer.
func (g *Game) Explain() string {
	r := g.rules
	var text strings.Builder
	sayIf := func(holds bool, format string, args ...any) {
		if holds {
			fmt.Fprintf(&text, format+"\n", args...)
		}
	}
	text.WriteString(`You are playing Klondike solitaire. You win when all 52 cards are on the four foundations, which build up by suit from the ace.
Piles 1 to 7 build down in alternating colours, and only a king fills an empty pile. An uncovered card turns face up.
`)
	sayIf(r.AnyRuns, "Any face-up card of a pile may move to another pile, with the cards on top of it.")
	sayIf(!r.AnyRuns, "A pile's top card, or all of its face-up cards together, may move to another pile.")
	sayIf(r.Return && r.Atomic, "A foundation's top card may go back to a pile.")
	sayIf(true, "A draw turns the stock's cards onto the waste, %d at a time. Only the waste's top card can be played.", r.Draw)
	sayIf(r.Passes == 1, "There is one pass through the stock.")
	sayIf(r.Passes != 1, "When the stock is empty, a redeal turns the waste back into it, in the same order.")
	sayIf(r.Passes > 1, "There are %d passes through the stock.", r.Passes)
	sayIf(r.Passes == Unlimited, "There is no limit to the redeals.")
	sayIf(r.RewardCards, "Your score is the number of cards on the foundations.")
	text.WriteString(`A card is a rank (A, 2 to 9, T, J, Q, K) and a suit (C and S are black, D and H red). ?? is a card that you have not seen.
The table shows each foundation's top card, the piles and the waste from bottom to top, and the stock in the order drawn.
`)
	sayIf(r.Open, "A card in round brackets lies face down.")
	sayIf(true, "A move such as 9S-3 puts that card on pile 3, and AH-f puts that card on its foundation.")
	sayIf(r.Atomic, "You lose when no useful move is left, or after %d moves.", r.MaxSteps)
	if !r.Atomic {
		sayIf(r.Passes == Unlimited, "To play a card of the stock or waste, just name it: the draws and redeal that bring it to the top are made for you.")
		sayIf(true, "A move of only some of a pile's face-up cards to another pile also sends the card under them to its foundation.")
		sayIf(!r.AnyRuns, "Where a move needs a pile's top card to shift to another pile first, that is done for you.")
		sayIf(true, "Only moves that make lasting progress are legal, and you lose when none is left.")
	}
	return text.String()
}

// MoveName implements text.Explainer.
func (g *Game) MoveName(action env.Action) string { return MoveName(action) }
