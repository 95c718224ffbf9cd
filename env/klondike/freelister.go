package klondike

import (
	"fmt"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/klondike/lines"
)

// Lines returns the board as package lines has it. Its stock must be free.
func (b *board) Lines() lines.Position {
	p := lines.Position{
		Up: b.faceUp, Bases: b.bases, Covering: b.covering, Home: b.home, Talon: b.talon, Reach: b.reach,
		Order: [stockSize]uint8(b.stock[:]), Down: [Piles]uint8(b.down[:]), DrawsOne: !b.mode.has(drawThree),
	}
	for pile := range p.Cover {
		p.Cover[pile] = min(cardset.Highest(b.up[pile]), uint8(Unknown))
	}
	return p
}

// freeLister makes an env.Lister of a lines.Lister: it reads a view, and spells the moves of its lines as actions.
type freeLister struct {
	lister   lines.Lister
	forCards bool
	root     board

	// Scratch space.
	view  View
	moves []lines.Move
	legal []env.Action
}

func (l *freeLister) List(view env.View, positions int) int {
	l.root = view.(*View).board
	root := l.root.Lines()
	root.ForCards = l.forCards
	return l.lister.List(&root, positions)
}

func (l *freeLister) ListAfter(end env.Afterstate, cards []uint8, positions int) int {
	root := *end.(*lines.Position)
	root.Turn(cards[0])
	return l.lister.List(&root, positions)
}

func (l *freeLister) End(dst env.Afterstate, i int) float64 {
	return l.lister.End(dst.(*lines.Position), i)
}

func (l *freeLister) Actions(dst []env.Action, i int) []env.Action {
	moves, isFinal := l.lister.Moves(l.moves[:0], i)
	l.view.board, l.moves = l.root, moves
	for _, move := range moves {
		action := l.action(move)
		dst = append(dst, action)
		l.view.move(action)
		l.view.findActions()
	}
	if isFinal {
		return l.playOut(dst)
	}
	return dst
}

func (l *freeLister) Step(dst env.Afterstate, view env.View, action env.Action) bool {
	after := view.(*View).board
	if action >= Draw || after.move(action) == Piles {
		return false
	}
	end := dst.(*lines.Position)
	*end = after.Lines()
	end.ForCards = l.forCards
	return true
}

// playOut sends home what it can, until the game ends. It stops at a card that a listing was too narrow to reach.
func (l *freeLister) playOut(dst []env.Action) []env.Action {
	goesHome := func(action env.Action) bool { return action&7 == Foundation }
	for {
		l.legal = l.view.Legal(l.legal[:0])
		if len(l.legal) == 0 {
			return dst
		}
		action := l.legal[max(slices.IndexFunc(l.legal, goesHome), 0)]
		dst = append(dst, action)
		if action == Resign || l.view.move(action) < Piles {
			return dst
		}
		l.view.findActions()
	}
}

// action returns the legal action that makes a move.
func (l *freeLister) action(m lines.Move) env.Action {
	v, card := &l.view, m.Card
	switch {
	case m.Home && v.toHome&cardset.Of(card) != 0:
		return MoveAction(Card(card), Foundation)
	case m.Home:
		// The card that lies on it, or on its twin, leaves, and that action sends it home.
		card = cardset.Lowest(cardset.Children(cardset.Of(card)) & v.toPile & v.faceUp &^ v.bases)
	}
	if places := v.destinations(card) & pileFlags; card < packSize && places != 0 {
		return MoveAction(Card(card), int(lowestPile(places)))
	}
	panic(fmt.Sprintf("klondike: no action moves %v", Card(m.Card)))
}
