// Package lines lists the lines of Klondike with a free stock and runs=any, many
// times faster than env.NewLister. Each ends when a face-down card is uncovered.
//
// Start at [Position], and then [Lister]. inputs.go describes a line's end to a network.
package lines

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

const (
	piles     = 7
	packSize  = 52
	stockSize = 24
	oneRank   = 4 // the difference between a card's number and the next of its suit
)

// Position is what the player knows, as sets of cards (package cardset). It does
// not say which of two twins a card lies on, as the card can cross whenever that matters.
// At the end of a line it is an env.Afterstate.
type Position struct {
	// Bases are the piles' first face-up cards, and Covering those of them that lie on a face-down one.
	Up, Bases, Covering, Home uint64
	// Talon holds the stock and the waste, and Reach those of them that one action can play, if they fit.
	Talon, Reach uint64
	// Order lists the talon as it is drawn after a redeal.
	Order [stockSize]uint8
	// Down counts each pile's face-down cards, and Cover is the base that lies, or last lay, on them.
	Down, Cover [piles]uint8
	DrawsOne    bool
	// ForCards is set if the reward is the share of cards placed, and IsOver if nothing more is to be gained.
	ForCards, IsOver bool
}

// FaceDown returns the cards that are not yet turned.
func (p *Position) FaceDown() uint64 { return cardset.All &^ (p.Up | p.Home | p.Talon) }

// Unseen implements env.Afterstate, as do the next five.
func (p *Position) Unseen(dst []uint8) []uint8 { return cardset.Append(dst, p.FaceDown()) }

func (p *Position) CopyFrom(src env.Afterstate) { *p = *src.(*Position) }

func (p *Position) Final() bool { return p.IsOver }

func (p *Position) Shows() int {
	if p.IsOver {
		return 0
	}
	return 1
}

func (p *Position) Bounds() (least, most float64) {
	switch {
	case p.IsOver:
		return 0, 0
	case p.ForCards:
		return 0, float64(packSize-cardset.Count(p.Home)) / packSize
	}
	return 0, 1
}

// Key leaves out the order of the talon, which does not change within a game.
func (p *Position) Key() uint64 {
	key := cardset.Hash(cardset.Hash(cardset.Hash(cardset.Hash(cardset.Hash(p.Up)+p.Bases)+p.Home)+p.Talon) + p.Reach)
	for pile, down := range p.Down {
		key += cardset.Hash(uint64(down)<<packSize | p.Covering&cardset.Of(p.Cover[pile]))
	}
	return key
}

// uncovered returns the pile whose card waits to be turned, at the end of a line.
func (p *Position) uncovered() int {
	for pile, down := range p.Down {
		if down > 0 && p.Covering&cardset.Of(p.Cover[pile]) == 0 {
			return pile
		}
	}
	panic("lines: the position is not the end of a line")
}

// Turn goes on from the end of a line that is not final: the uncovered card proves to be that unseen one.
func (p *Position) Turn(card uint8) {
	pile := p.uncovered()
	p.Down[pile]--
	p.Up |= cardset.Of(card)
	p.Bases |= cardset.Of(card)
	p.Cover[pile] = card
	if p.Down[pile] > 0 {
		p.Covering |= cardset.Of(card)
	}
}

// free returns the face-up cards that nothing lies on, or whose load can cross to their twin.
func free(up, bases uint64) uint64 {
	lying := up &^ bases
	return up&^cardset.Parents(lying) | up&cardset.Twins(up)&^cardset.Parents(lying&cardset.Twins(lying))
}

// safe returns the cards that no other needs to lie on, so that they lose nothing by going home.
func safe(home uint64) uint64 {
	const acesAndTwos = cardset.Aces | cardset.Aces<<oneRank
	return ^cardset.Parents(cardset.All&^home) | acesAndTwos
}

// Move sends a card home, or with any on top of it to a pile.
type Move struct {
	Card uint8
	Home bool
}
