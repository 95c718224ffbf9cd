package metro

import (
	"fmt"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Explain implements text.Explainer.
func (g *Game) Explain() string {
	var text strings.Builder
	sayIf := func(holds bool, sentence string) {
		if holds {
			text.WriteString(sentence + "\n")
		}
	}
	text.WriteString(`You are playing Metro Solo, a solitaire with 52 cards. Each card is a station, and has the lines that serve it.
You win when every card is on piles 1 to 4, and lose when no move is left.
The move draw puts the stock's next three cards on the playing pile, the third on top. There is one pass through the stock.
The moves play-1 to play-4 put the playing pile's top card on that pile, if the pile's top card shares a line with it.
`)
	sayIf(g.rules.OptionalPlay, "You may draw even if that card can be played.")
	sayIf(!g.rules.OptionalPlay, "You may draw only if that card cannot be played.")
	sayIf(g.rules.JoinedNorthern, "Lines whose names differ only in a final bracket count as one line.")
	sayIf(!g.rules.JoinedNorthern, "Lines whose names differ in a final bracket are different lines.")
	sayIf(g.rules.RewardCards, "Your score is the number of cards that you place.")
	text.WriteString(`The table shows each pile's top card, the covered cards under those, the playing pile from bottom to top, and the stock.
A top card's lines follow #. ?? is a card that you have not seen, and ??x9 is nine of them.
The stations and their lines:
`)
	for card, station := range g.rules.Pack {
		fmt.Fprintf(&text, "%s: %s\n", g.names.written[card], plaintext.Line(strings.Join(station.Lines, ", ")))
	}
	return text.String()
}

// MoveName implements text.Explainer.
func (g *Game) MoveName(action env.Action) string { return moveNames[action] }
