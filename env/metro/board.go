package metro

import (
	"math/bits"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// Piles is the number of Stacking Piles. Action p plays on pile p, from 0.
const Piles = 4

// Draw is the action that puts three more cards on the Playing Pile.
const Draw env.Action = Piles

const (
	stockSize = PackSize - Piles
	drawSize  = 3
	allCards  = 1<<PackSize - 1
)

var actionRanges = []env.ActionRange{
	{First: 0, Last: Draw - 1, Meaning: "play the top card on Stacking Pile 1 to 4"},
	{First: Draw, Last: Draw, Meaning: "draw"},
}

var moveNames = [...]string{"play-1", "play-2", "play-3", "play-4", "draw"}

// Card is a station's index in the pack.
type Card uint8

// Unknown stands for a card that the player has not seen.
const Unknown Card = 63

// row holds the Playing Pile from its bottom at the front, and the stock in
// the order drawn at the back. The two never meet.
type row [stockSize]uint8

// draw copies the stock's next cards to the top of the Playing Pile, given the sizes of both.
func (r *row) draw(playing, stock uint8) {
	*(*[drawSize]uint8)(r[playing:]) = [drawSize]uint8(r[stockSize-stock:])
}

var unknownRow = row(slices.Repeat([]uint8{uint8(Unknown)}, stockSize))

// board is the part of the table that the player can see.
type board struct {
	game *Game
	// stacked is the set of cards on the Stacking Piles.
	stacked uint64
	// known has a bit for each place of the Playing Pile whose card has been seen.
	known          uint64
	seen           row // Unknown where the player has not seen the card
	tops           [Piles]uint8
	playing, stock uint8
	legal          uint8 // a bit for each action
	status         env.Status
}

func cardBit(card uint8) uint64 { return 1 << (card & 63) }

// Game returns the game, for its pack and rules.
func (b *board) Game() *Game { return b.game }

// Legal appends the legal actions in ascending order.
func (b *board) Legal(dst []env.Action) []env.Action {
	for legal := b.legal; legal != 0; legal &= legal - 1 {
		dst = append(dst, env.Action(bits.TrailingZeros8(legal)))
	}
	return dst
}

func (b *board) isLegal(action env.Action) bool { return b.legal>>action&1 != 0 }

// Placed counts the cards moved to the Stacking Piles.
func (b *board) Placed() int { return stockSize - int(b.playing+b.stock) }

// AppendMoves spells a legal action as its hand move, and any other as none.
func (b *board) AppendMoves(dst []byte, action env.Action) []byte {
	if !b.isLegal(action) {
		return dst
	}
	return append(dst, moveNames[action]...)
}

// top returns the Playing Pile's top card, or Unknown if it is empty.
func (b *board) top() uint8 {
	if b.playing == 0 {
		return uint8(Unknown)
	}
	return b.seen[b.playing-1]
}

// draw moves three cards to the Playing Pile, and turns none.
func (b *board) draw() {
	b.seen.draw(b.playing, b.stock)
	if b.game.rules.Open {
		b.known |= 0b111 << b.playing
	}
	b.playing += drawSize
	b.stock -= drawSize
}

// turn shows the Playing Pile's top card.
func (b *board) turn(card uint8) {
	b.seen[b.playing-1] = card
	b.known |= cardBit(b.playing - 1)
}

// place moves the Playing Pile's top card to a Stacking Pile.
func (b *board) place(card uint8, pile env.Action) {
	b.playing--
	b.tops[pile&3] = card
	b.stacked |= cardBit(card)
	b.known &^= cardBit(b.playing)
}

func (b *board) rewardOfPlacing() float64 {
	switch {
	case b.game.rules.RewardCards:
		return 1.0 / stockSize
	case b.status == env.Won:
		return 1
	}
	return 0
}

// findActions takes the Playing Pile's top card, or Unknown if it is empty. It ends a finished game.
func (b *board) findActions(top uint8) {
	b.legal = b.fits(top)
	if b.stock > 0 && (b.legal == 0 || b.game.rules.OptionalPlay) {
		b.legal |= 1 << Draw
	}
	if b.legal == 0 {
		b.status = env.Stuck
		if b.playing == 0 {
			b.status = env.Won
		}
	}
}

// fits has a bit for each Stacking Pile that takes card: it moves each top's bit
// of the card's matches to that pile's place. A loop or calls would not be inlined.
func (b *board) fits(card uint8) uint8 {
	m := b.game.matches[card&63]
	return uint8(m>>(b.tops[0]&63)&1 | m>>(b.tops[1]&63)&1<<1 | m>>(b.tops[2]&63)&1<<2 | m>>(b.tops[3]&63)&1<<3)
}

// unseenCards returns the set of cards that the player has not seen.
func (b *board) unseenCards() uint64 {
	if b.game.rules.Open {
		return 0
	}
	return b.unturnedCards()
}

// unturnedCards is unseenCards, but keeps the stock's cards under view=open: no input holds their order.
func (b *board) unturnedCards() uint64 {
	cards := allCards &^ b.stacked
	for places := b.known; places != 0; places &= places - 1 {
		cards &^= cardBit(b.seen[cardset.Lowest(places)])
	}
	return cards
}
