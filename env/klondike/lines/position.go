// Package lines lists the lines of a Klondike position: the sequences of moves
// that end when a face-down card is uncovered. It works from the view alone.
//
// Start at [Position], and then [Lister]. inputs.go describes a line's end to a network.
package lines

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/internal/usage"
)

const (
	stockSize = 24
	oneRank   = 4 // the difference between a card's number and the next of its suit
)

// Check returns an error unless a Position can stand for the game's tables.
func Check(game env.Game) error {
	if game, ok := game.(*klondike.Game); ok {
		if rules := game.Rules(); rules.Passes == klondike.Unlimited && rules.AnyRuns && !rules.Atomic {
			return nil
		}
	}
	return usage.Errorf("%s has no lines to value: they need Klondike with passes=unlimited, runs=any and actions=progress, "+
		"such as klondike-draw3 or klondike-draw1", game.Spec().Name)
}

// Position is what the player knows, as sets of cards (package cardset). It does
// not say which of two twins a card lies on, as the card can cross whenever that matters.
type Position struct {
	// Bases are the piles' first face-up cards, and Covering those of them that lie on a face-down one.
	Up, Bases, Covering, Home uint64
	// Talon holds the stock and the waste, and Reach those of them that one action can play, if they fit.
	Talon, Reach uint64
	// Order lists the talon as it is drawn after a redeal.
	Order [stockSize]uint8
	// Down counts each pile's face-down cards, and Cover is the base that lies, or last lay, on them.
	Down, Cover [klondike.Piles]uint8
	DrawsOne    bool
}

// Read sets p to a table of a game that passes Check. It reads no face-down card.
func (p *Position) Read(table *klondike.Table, rules klondike.Rules) {
	*p = Position{DrawsOne: rules.Draw == 1}
	for suit, count := range table.Foundations {
		p.Home |= cardset.Clubs << suit & (1<<(oneRank*count) - 1)
	}
	for i, pile := range table.Piles {
		for _, card := range pile.Up {
			p.Up |= cardset.Of(uint8(card))
		}
		if p.Cover[i] = uint8(klondike.Unknown); len(pile.Up) > 0 {
			p.Down[i] = uint8(len(pile.Down))
			p.setBase(i, uint8(pile.Up[0]))
		}
	}
	waste, size := len(table.Waste), len(table.Waste)+len(table.Stock)
	for i := range size {
		if i < waste {
			p.Order[i] = uint8(table.Waste[i])
		} else {
			p.Order[i] = uint8(table.Stock[i-waste])
		}
		p.Talon |= cardset.Of(p.Order[i])
		comesUpInThisPass := i+1 >= waste && (i+1-waste)%rules.Draw == 0
		if comesUpInThisPass || (i+1)%rules.Draw == 0 || i+1 == size {
			p.Reach |= cardset.Of(p.Order[i])
		}
	}
}

func (p *Position) setBase(pile int, card uint8) {
	p.Cover[pile] = card
	p.Bases |= cardset.Of(card)
	if p.Down[pile] > 0 {
		p.Covering |= cardset.Of(card)
	}
}

// Unseen returns the face-down cards.
func (p *Position) Unseen() uint64 { return cardset.All &^ (p.Up | p.Home | p.Talon) }

// AppendUnseen appends them in ascending order.
func (p *Position) AppendUnseen(dst []uint8) []uint8 {
	for cards := p.Unseen(); cards != 0; cards &= cards - 1 {
		dst = append(dst, cardset.Lowest(cards))
	}
	return dst
}

// Won reports whether every card is home.
func (p *Position) Won() bool { return p.Home == cardset.All }

// uncovered returns the pile whose card waits to be turned, at the end of a line.
func (p *Position) uncovered() int {
	for pile, down := range p.Down {
		if down > 0 && p.Covering&cardset.Of(p.Cover[pile]) == 0 {
			return pile
		}
	}
	panic("lines: the position is not the end of a line")
}

// Turn goes on from the end of a line that has not won: the uncovered card proves to be that unseen one.
func (p *Position) Turn(card uint8) {
	pile := p.uncovered()
	p.Down[pile]--
	p.Up |= cardset.Of(card)
	p.setBase(pile, card)
}

// Unturn goes back from just after a card was turned to the end of that line.
func (p *Position) Unturn(card uint8) {
	p.Down[slices.Index(p.Cover[:], card)]++
	turned := cardset.Of(card)
	p.Up, p.Bases, p.Covering = p.Up^turned, p.Bases^turned, p.Covering&^turned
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
