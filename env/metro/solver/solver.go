// Package solver decides Metro Solo tables with every card known.
// Start at visit in search.go.
package solver

import (
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/seen"
	"github.com/patience-rl/patience/env/metro"
)

// Solver is a depth-first search over the game's own actions.
type Solver struct {
	optional bool
	matches  [64]uint64
	// kind is the lowest card that matches the same cards, as a top.
	kind [64]uint8

	// The layout: row holds the Playing Pile and then the stock, as at Reset.
	row   [64]uint8
	size  uint8
	place [64]uint8  // a card's index in row
	later [64]uint64 // the cards after a card in row
	cards uint64     // all of row

	budget *seen.Budget
	known  seen.Table
	jitter seen.Jitter
	// recall lets a win from known end a search, and recalled says that one did.
	recall, recalled bool

	table metro.Table
	start position
	line  []env.Action // the last win, backwards
}

// New returns a solver that counts its work in budget.
func New(game *metro.Game, budget *seen.Budget, lease *seen.Lease) *Solver {
	s := &Solver{optional: game.Rules().OptionalPlay, budget: budget}
	for card := range uint8(metro.PackSize) {
		s.matches[card], s.kind[card] = game.Matches(metro.Card(card)), card
		for other := range card {
			if (s.matches[card]^s.matches[other])&^(1<<card|1<<other) == 0 {
				s.kind[card] = s.kind[other]
			}
		}
	}
	lease.Add(&s.known)
	s.known.Reset()
	return s
}

// Reset forgets all positions, and prepares for those that follow from root.
func (s *Solver) Reset(root env.State) {
	root.(*metro.State).Table(&s.table)
	s.forget()
}

func (s *Solver) forget() {
	s.known.Reset()
	s.size, s.cards = 0, s.table.Unplaced
	later := s.cards
	for _, part := range [2][]metro.Card{s.table.Playing, s.table.Stock} {
		for _, card := range part {
			later &^= 1 << card
			s.row[s.size], s.place[card], s.later[card] = uint8(card), s.size, later
			s.size++
		}
	}
}

// read sets start from table, and reports whether that has this layout.
func (s *Solver) read() bool {
	t := &s.table
	if t.Unplaced&^s.cards != 0 {
		return false
	}
	s.start = position{unplaced: t.Unplaced, drawn: s.size - uint8(len(t.Stock))}
	for pile, top := range t.Tops {
		s.start.tops[pile] = uint8(top)
	}
	for _, card := range t.Playing {
		if s.start.playing>>s.place[card] != 0 {
			return false
		}
		s.start.playing |= 1 << s.place[card]
	}
	for i, card := range t.Stock {
		if s.place[card] != s.start.drawn+uint8(i) {
			return false
		}
	}
	return true
}

// Solve searches from state. With keep, it uses what it has learnt since Reset
// if the state lies on the same layout.
func (s *Solver) Solve(state env.State, keep bool) seen.Outcome {
	state.(*metro.State).Table(&s.table)
	if !keep || !s.read() {
		s.forget()
		s.read()
	}
	return s.run(true)
}

// Actions appends the actions of the last win.
func (s *Solver) Actions(dst []env.Action) []env.Action {
	if s.recalled {
		// The table has the rest of the win, and the losses on its way: walk it again.
		s.budget.Reset(math.MaxInt64, nil)
		s.run(false)
	}
	from := len(dst)
	dst = append(dst, s.line...)
	slices.Reverse(dst[from:])
	return dst
}
