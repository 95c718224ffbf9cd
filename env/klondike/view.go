package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// View is what the player knows of a Klondike table. It implements env.View.
type View struct {
	board
	// buried is the start of the deal under view=open, and empty otherwise.
	buried [dealtToPiles]uint8
	// steps counts those of an atomic game, which they may cut short.
	steps uint32
}

// maxSampleTries bounds the search for a stock that keeps an atomic game
// alive. At worst one card of 45 must lie in one place, so it is never reached
// but with a chance below 10^-39.
const maxSampleTries = 4096

// SampleInto overwrites dst, a *State, with a table drawn uniformly from those
// that look like this one.
func (v *View) SampleInto(dst env.State, rng *env.Rand) {
	s := dst.(*State)
	s.board, s.steps = v.board, v.steps
	if v.mode.has(openView) {
		copy(s.deal[:], v.buried[:])
		return
	}
	var buffer [packSize]uint8
	unseen := cardset.Append(buffer[:0], v.unseenCards())
	// That an atomic game goes on shows that drawing will bring up a move.
	mustFindMove := v.mode.has(atomic) && v.status == env.Playing && v.toHome|v.toPile == 0
	for range maxSampleTries {
		rng.Shuffle(unseen)
		rest := unseen
		for pile := range uint8(Piles) {
			rest = rest[copy(s.deal[pileStart(pile):], rest[:v.down[pile]]):]
		}
		copy(s.deal[packSize-v.unseen:], rest)
		if !mustFindMove || !s.isStuck() {
			return
		}
	}
}

// unseenCards returns the face-down cards and the stock cards not yet turned.
func (b *board) unseenCards() uint64 { return cardset.All &^ (b.home | b.faceUp | b.talon) }

// Move says what a legal action does.
type Move struct {
	// Card is the card that moves, with any on top of it. It is Unknown for
	// Draw, Redeal and Resign, and the other fields are then zero.
	Card Card
	// From and To are a pile from 0 to 6, Foundation or Stock.
	From, To int
	// Turns and Empties say that the move turns a face-down card, or leaves
	// its pile empty.
	Turns, Empties bool
	// Frees says that the card under Card goes to its foundation.
	Frees bool
	// Crosses says that another top card first changes piles, for Card to go on
	// it or in its place.
	Crosses bool
}

// Move describes a legal action.
func (v *View) Move(action env.Action) Move {
	if action >= Draw {
		return Move{Card: Unknown}
	}
	card, to := splitAction(action)
	move := Move{Card: Card(card), From: Foundation, To: int(to), Frees: v.splitsRun(card, to), Crosses: v.needsCrossing(card, to)}
	if v.inTalon(card) {
		move.From = Stock
	} else if v.faceUp&cardset.Of(card) != 0 {
		move.From = int(v.pileOf(card))
		if move.Frees {
			card = v.under(card)
		}
		move.Turns = v.covering&cardset.Of(card) != 0
		move.Empties = v.bases&^v.covering&cardset.Of(card) != 0
	}
	return move
}

// LegalBeyondLimit implements env.Truncatable.
func (v *View) LegalBeyondLimit(dst []env.Action) []env.Action {
	unlimited := v.board
	unlimited.findActions()
	return unlimited.Legal(dst)
}
