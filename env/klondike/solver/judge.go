package solver

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/seen"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/klondike/lines"
)

// Judge looks for wins from the ends of lines, with the hidden cards fixed by
// turn: the k-th card turned is the same, whichever pile it comes from. A fair
// player cannot tell that from a deal, and the search can no longer choose the
// pile that has the good card, so it is less hopeful than a Solver. Its losses
// are no proofs, as it tries few of the orders in which piles could be turned.
type Judge struct {
	solver *Solver
	budget seen.Budget
}

// NewJudge returns one for rules whose afterstates are those of package lines.
func NewJudge(rules klondike.Rules) *Judge {
	j := &Judge{}
	j.solver = New(rules, true, &j.budget, &seen.Lease{})
	return j
}

// lineEnd is an afterstate as a Judge reads it.
type lineEnd struct {
	position position
	// covers and down hold each pile's head, and how many cards lie under it.
	covers, down [piles]uint8
	uncovered    uint8
}

// Reset prepares for the lines that follow from a view.
func (j *Judge) Reset(view env.View) {
	root := view.(*klondike.View).Lines()
	l := &j.solver.layout
	*l = layout{turns: l.turns}
	for i, card := range root.Order[:set(root.Talon).count()] {
		l.order[i], l.step[fromGame(card)] = fromGame(card), 1<<i
	}
}

func (j *Judge) read(end *lines.Position) (start lineEnd) {
	p := position{up: setOf(end.Up), home: setOf(end.Home), stock: setOf(end.Talon), key: endless << redealsAt}
	p.locked = setOf(end.FaceDown()|end.Covering) | setOf(end.Bases)&^kings
	for cards := p.stock; cards != 0; cards &= cards - 1 {
		p.key += j.solver.layout.step[cards.first()]
	}
	// Any waste with the same reach will do.
	for search, reach := j.solver.searches[0], setOf(end.Reach); p.drawn < stockSize; p.drawn++ {
		if now, _ := search.reach(&p); search.cardsAt(&p, p.stock, now) == reach {
			break
		}
	}
	for pile, card := range end.Cover {
		start.covers[pile], start.down[pile] = fromGame(card), end.Down[pile]
		if end.Down[pile] > 0 && !set(end.Covering).has(card) {
			start.uncovered = uint8(pile)
		}
	}
	start.position = p
	return start
}

func setOf(cards uint64) (s set) {
	for rest := set(cards); rest != 0; rest &= rest - 1 {
		s |= only(fromGame(rest.first()))
	}
	return s
}

// Deal fixes the root's unseen cards, the last of which is turned first. The
// judge keeps what it learns until the next deal.
func (j *Judge) Deal(cards []uint8) {
	l := &j.solver.layout
	l.turns = l.turns[:0]
	for _, card := range cards {
		l.turns = append(l.turns, fromGame(card))
	}
	j.solver.clearTables()
}

// Solve searches from an afterstate that is not final, within so many states. The cards
// that were turned on the way there must be those of the deal.
func (j *Judge) Solve(end env.Afterstate, states int64) (won, lost bool) {
	start := j.read(end.(*lines.Position))
	p, search := start.position, j.solver.searches[0]
	search.bottoms = p.heads()
	for pile, card := range start.covers {
		if start.down[pile] > 0 {
			search.depth[card&63] = int32(start.down[pile])
			search.bottoms &^= only(card)
		}
	}
	// The line's last card has left, so the turned one takes its place.
	search.unlockByTurn(&p, start.covers[start.uncovered])
	j.budget.Reset(states, nil)
	outcome := search.run(&p, true)
	return outcome == seen.Won, outcome == seen.Lost
}

// nextTurn returns the card that is turned next, while some are hidden.
func (l *layout) nextTurn(hidden set) uint8 { return l.turns[hidden.count()-1] }

// turnUnder returns what a head's leaving turns, if anything, and notes its place.
// The note holds until the search backs up to where that card is hidden again.
func (l *layout) turnUnder(head uint8, hidden set) set {
	if l.bottoms.has(head) {
		return 0
	}
	card := l.nextTurn(hidden)
	l.depth[card&63] = l.depth[head&63] - 1
	l.bottoms &^= only(card)
	if l.depth[card&63] == 0 {
		l.bottoms |= only(card)
	}
	return only(card)
}

func (l *layout) unlockByTurn(p *position, head uint8) {
	turned := l.turnUnder(head, p.locked&^p.up)
	p.locked &^= only(head) | turned&l.bottoms&kings
	p.up |= turned
	p.lockedHash = uint32(uint64(p.locked^p.locked>>31) * 0x9e3779b97f4a7c15 >> (64 - seen.TagBits))
}
