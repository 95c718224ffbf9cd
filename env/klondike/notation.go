package klondike

import (
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Piles is the number of piles.
const Piles = 7

const (
	packSize  = 52
	stockSize = 24
	// dealtToPiles is also where the stock begins in a deal.
	dealtToPiles = packSize - stockSize
	faceDown     = dealtToPiles - Piles
	// oneRank is how far apart the numbers of a card and the next of its suit lie.
	oneRank   = 4
	firstKing = packSize - oneRank
)

// Card is 4*rank + suit, with the ace as rank 0 and the suits in the order
// clubs, diamonds, hearts, spades.
type Card uint8

// Unknown stands for a card that the player has not seen.
const Unknown Card = 63

// Rank returns 0 for an ace, up to 12 for a king.
func (c Card) Rank() int { return int(c >> 2) }

// Suit returns 0 to 3 for clubs, diamonds, hearts and spades.
func (c Card) Suit() int { return int(c & 3) }

// Red reports whether the card is a diamond or a heart.
func (c Card) Red() bool { return (c^c>>1)&1 == 1 }

const (
	rankLetters = "A23456789TJQK"
	suitLetters = "CDHS"
)

// String returns rank and suit, as in "TD", or "??" for Unknown.
func (c Card) String() string {
	if c >= packSize {
		return "??"
	}
	return string([]byte{rankLetters[c.Rank()], suitLetters[c.Suit()]})
}

// Places that a card moves from or to, beside the piles 0 to 6.
const (
	Foundation = 7
	Stock      = 8 // the stock or the waste
)

// The actions that move no card.
const (
	Draw env.Action = 8*packSize + iota
	Redeal
	Resign

	actionCount = 448
)

var actionRanges = []env.ActionRange{
	{First: 0, Last: Draw - 1, Meaning: "8 × card + destination: that card, with any on top of it, to pile 1 to 7 (0 to 6) or its foundation (7)"},
	{First: Draw, Last: Draw, Meaning: "draw"},
	{First: Redeal, Last: Redeal, Meaning: "redeal"},
	{First: Resign, Last: Resign, Meaning: "resign: legal only in a deal that has no progress action"},
	{First: Resign + 1, Last: actionCount - 1, Meaning: "reserved, never legal"},
}

// MoveAction returns the action that moves card to a pile or to Foundation.
func MoveAction(card Card, to int) env.Action { return env.Action(card)<<3 | env.Action(to) }

func splitAction(action env.Action) (card, to uint8) { return uint8(action >> 3), uint8(action & 7) }

// ParseMove returns the atomic action of a hand move: "draw", "redeal",
// "9S-3" or "AH-f", in any letter case.
func (g *Game) ParseMove(text string) (env.Action, error) {
	move := strings.ToLower(strings.TrimSpace(text))
	switch move {
	case "draw":
		return Draw, nil
	case "redeal":
		return Redeal, nil
	}
	name, place, _ := strings.Cut(move, "-")
	card, err := g.spec.ParseCard(name)
	to := strings.Index(destinationLetters, place)
	if err != nil || len(place) != 1 || to < 0 {
		return 0, usage.Errorf("%.20q is not a hand move; want draw, redeal, a card to a pile (9S-3) or to its foundation (AH-f)", text)
	}
	return MoveAction(Card(card), to), nil
}

const destinationLetters = "1234567f"

var stockMoveNames = [actionCount - Draw]string{"draw", "redeal", "resign"}

// MoveName returns the hand move that numbers an action.
func MoveName(action env.Action) string {
	if action >= Draw {
		return stockMoveNames[action-Draw]
	}
	card, to := splitAction(action)
	return string(appendCardMove(nil, card, to))
}

func appendCardMove(dst []byte, card, to uint8) []byte {
	return append(dst, rankLetters[card>>2], suitLetters[card&3], '-', destinationLetters[to])
}

// AppendMoves spells a legal action as hand moves, separated by spaces.
// Resign, and an action that is not legal, are spelled as none.
func (b *board) AppendMoves(dst []byte, action env.Action) []byte {
	switch {
	case !b.isLegal(action) || action == Resign:
		return dst
	case action >= Draw:
		return append(dst, MoveName(action)...)
	}
	card, to := splitAction(action)
	if b.needsCrossing(card, to) {
		crosser, onto := b.crossing(card, to)
		dst = append(appendCardMove(dst, crosser, onto), ' ')
	}
	if b.inTalon(card) {
		for waste := b.waste; waste == 0 || b.stock[waste-1] != card; {
			if waste == b.size {
				dst = append(dst, "redeal "...)
				waste = 0
			}
			dst = append(dst, "draw "...)
			waste = b.afterDraw(waste)
		}
	}
	dst = appendCardMove(dst, card, to)
	if b.splitsRun(card, to) {
		dst = appendCardMove(append(dst, ' '), b.under(card), Foundation)
	}
	return dst
}
