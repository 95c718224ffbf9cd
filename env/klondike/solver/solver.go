// Package solver decides Klondike tables with every card known.
//
// Start at visit in search.go, the depth-first search itself. It works on a
// position (position.go) of card sets (cards.go). moves.go lists the moves,
// needed.go drops those that can wait, and order.go ranks the rest. hopeless.go
// and deadlock.go prove a loss early, and spell.go turns a win into actions.
package solver

import (
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/seen"
	"github.com/patience-rl/patience/env/klondike"
)

// Solver searches with progress actions first, which is far quicker and finds
// nearly every win, and with all hand moves only if that proves a loss.
type Solver struct {
	rules  klondike.Rules
	budget *seen.Budget
	layout layout
	// searches has the one for progress actions, then any for the full rules.
	searches []*search
	all      []*search // those, and the easier ones that they consult

	table  klondike.Table // the last one solved
	start  position
	winner *search
	moves  []move
	hand   speller
}

// New returns a solver that counts its work in budget.
func New(rules klondike.Rules, progressOnly bool, budget *seen.Budget, lease *seen.Lease) *Solver {
	s := &Solver{rules: rules, budget: budget}
	s.searches = s.newSearches(rules, progressOnly)
	easier := rules
	easier.AnyRuns = true
	if rules.AnyRuns {
		easier.Draw, easier.Passes = 1, klondike.Unlimited
	}
	if easier != rules {
		searches := s.newSearches(easier, progressOnly)
		for _, search := range searches {
			search.table.Small = true
		}
		for _, search := range s.searches {
			search.easier = searches[:1]
			if search.canReturn {
				search.easier = searches
			}
		}
	}
	for _, search := range s.all {
		lease.Add(&search.table)
	}
	return s
}

func (s *Solver) newSearches(rules klondike.Rules, progressOnly bool) []*search {
	first := search{layout: &s.layout, budget: s.budget, draw: uint8(rules.Draw), wholeRuns: !rules.AnyRuns, weights: weightsFor(rules)}
	searches := []*search{&first}
	// If runs may be split and nothing returns, progress actions miss no win.
	if full := first; !progressOnly && (rules.Return || !rules.AnyRuns) {
		full.canShift, full.canReturn = !rules.AnyRuns, rules.Return
		searches = append(searches, &full)
	}
	for _, search := range searches {
		search.table.Reset()
	}
	s.all = append(s.all, searches...)
	return searches
}

// Reset forgets all positions, and prepares for those that follow from root.
func (s *Solver) Reset(root env.State) {
	root.(*klondike.State).Table(&s.table)
	s.forget()
}

func (s *Solver) forget() {
	s.layout.load(&s.table)
	s.clearTables()
}

func (s *Solver) clearTables() {
	for _, search := range s.all {
		search.table.Reset()
		clear(search.history[:])
	}
}

// Solve searches from state. With keep, it uses what it has learnt since Reset
// if the state lies on the same layout.
func (s *Solver) Solve(state env.State, keep bool) seen.Outcome {
	state.(*klondike.State).Table(&s.table)
	if keep {
		s.start, keep = s.layout.read(&s.table, !s.rules.AnyRuns)
	}
	if !keep {
		s.forget()
		s.start, _ = s.layout.read(&s.table, !s.rules.AnyRuns)
	}
	outcome := seen.Lost
	for i := 0; i < len(s.searches) && outcome == seen.Lost; i++ {
		s.winner = s.searches[i]
		outcome = s.winner.run(&s.start, true)
	}
	return outcome
}

// BeyondProgress reports that progress actions could not reach the last win.
func (s *Solver) BeyondProgress() bool { return s.winner != s.searches[0] }

// Actions appends the actions of the last win, in the game's own action
// set. It appends none if that set lacks one of the line's moves.
func (s *Solver) Actions(dst []env.Action) []env.Action {
	if !s.rules.Atomic && s.BeyondProgress() {
		return dst
	}
	return s.spell(dst, s.rules.Atomic)
}

// Moves returns the last win as hand moves.
func (s *Solver) Moves() []string {
	actions := s.spell(nil, true)
	moves := make([]string, len(actions))
	for i, action := range actions {
		moves[i] = klondike.MoveName(action)
	}
	return moves
}

func (s *Solver) spell(dst []env.Action, byHand bool) []env.Action {
	if s.winner.recalled {
		// The table has the rest of the win, and the losses on its way: walk it again.
		s.budget.Reset(math.MaxInt64, nil)
		s.winner.run(&s.start, false)
	}
	s.moves = append(s.moves[:0], s.winner.line...)
	slices.Reverse(s.moves)
	s.hand.load(&s.table, s.winner, byHand, byHand || s.rules.Passes != klondike.Unlimited)
	s.hand.settle()
	for _, move := range s.moves {
		s.hand.play(move)
		s.hand.settle()
	}
	return append(dst, s.hand.actions...)
}
