package match

import (
	"slices"

	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
)

// Indices in Frame.Piles.
const (
	Stock       = 0
	Waste       = 1 // in Metro Solo, the Playing Pile
	Foundations = 2 // Klondike's four, by suit
	Tableau     = 6 // Klondike's seven piles
	Stacks      = 2 // Metro Solo's four Stacking Piles
)

// Hidden stands for a card that the player has not seen.
const Hidden = -1

// Frame is a table as the player sees it. It has no piles in a game that
// cannot be drawn.
type Frame struct {
	Piles []Pile
	// Redeals is the number left in Klondike, or klondike.Unlimited.
	Redeals int
}

// Pile is a heap of Size cards.
type Pile struct {
	Size int
	// Cards are the ones that show, as indices in Pack.Faces, with the top one
	// last. The first Down of them lie face down.
	Cards []int
	Down  int
}

// Top returns the pile's top card, if that is face up.
func (p Pile) Top() (card int, ok bool) {
	if len(p.Cards) == p.Down {
		return Hidden, false
	}
	return p.Cards[len(p.Cards)-1], true
}

// Equal reports whether two piles look the same.
func (p Pile) Equal(q Pile) bool {
	return p.Size == q.Size && p.Down == q.Down && slices.Equal(p.Cards, q.Cards)
}

// Frame returns the table. It is made from a View, so it gives no card away.
func (m *Match) Frame() Frame {
	switch view := m.view().(type) {
	case *klondike.View:
		return klondikeFrame(view, m.Game.(*klondike.Game).Rules().Draw)
	case *metro.View:
		return metroFrame(view, m.Steps)
	}
	return Frame{}
}

func klondikeFrame(view *klondike.View, fan int) Frame {
	var t klondike.Table
	view.Table(&t)
	piles := []Pile{{Size: len(t.Stock)}, {Size: len(t.Waste), Cards: numbers(last(t.Waste, fan))}}
	for suit, size := range t.Foundations {
		pile := Pile{Size: size}
		if size > 0 {
			pile.Cards = []int{4*(size-1) + suit}
		}
		piles = append(piles, pile)
	}
	for _, pile := range t.Piles {
		cards := numbers(slices.Concat(pile.Down, pile.Up))
		piles = append(piles, Pile{Size: len(cards), Cards: cards, Down: len(pile.Down)})
	}
	return Frame{Piles: piles, Redeals: t.RedealsLeft}
}

func metroFrame(view *metro.View, steps []Step) Frame {
	var t metro.Table
	view.Table(&t)
	piles := []Pile{{Size: len(t.Stock)}, {Size: len(t.Playing), Cards: numbers(last(t.Playing, 1))}}
	for _, top := range t.Tops {
		piles = append(piles, Pile{Size: 1, Cards: []int{int(top)}})
	}
	for _, step := range steps {
		if step.Action != metro.Draw {
			piles[Stacks+int(step.Action)].Size++
		}
	}
	return Frame{Piles: piles}
}

func last[Card any](cards []Card, n int) []Card { return cards[max(len(cards)-n, 0):] }

func numbers[Card klondike.Card | metro.Card](cards []Card) []int {
	all := make([]int, len(cards))
	for i, card := range cards {
		if all[i] = int(card); card == Card(klondike.Unknown) {
			all[i] = Hidden
		}
	}
	return all
}
