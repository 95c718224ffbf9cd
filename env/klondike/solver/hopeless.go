package solver

import "github.com/patience-rl/patience/env/internal/seen"

// A position is lost if an easier game is lost from it. The search tries two
// such games, but only once a move has failed at some cost, as most positions
// are won or lost before either would pay.
const (
	deadlockAfter = 1
	easierAfter   = 64
	// The easier search gets at most one state in easierShare, and at most
	// easierFactor times what the position has cost so far.
	easierShare  = 2
	easierFactor = 2
)

// proofs is a search's record of those games.
type proofs struct {
	// wary tests every position for a deadlock, which pays in a long search.
	wary bool
	// easier has searches of the game in which runs may be split or, if they
	// already may, any stock card can be taken at any time: one without
	// returns, then any with them.
	easier     []*search
	easierUsed int64
	attempts   uint64
	// These count the games that were not lost. Such a game is not lost from
	// any earlier position either, so none on the path need try it again.
	unlocked, easierWins int64
}

// tests is what the counts were on reaching a position.
type tests struct{ used, unlocked, easierWins int64 }

func (s *search) beginTests() tests { return tests{s.budget.Used, s.unlocked, s.easierWins} }

// hopeless reports that an easier game is lost from p.
func (s *search) hopeless(p *position, now places, t *tests) bool {
	cost := s.budget.Used - t.used
	if !s.wary && cost >= deadlockAfter && s.unlocked == t.unlocked {
		if s.deadlocked(p, now) {
			return true
		}
		s.unlocked++
	}
	if cost < easierAfter || s.easierWins != t.easierWins || s.easier == nil {
		return false
	}
	states := min(s.budget.Used/easierShare-s.easierUsed, cost*easierFactor)
	return states >= easierAfter && s.easierLost(*p, states)
}

func (s *search) easierLost(p position, states int64) bool {
	if !s.wholeRuns {
		p.key |= endless << redealsAt
	}
	p.crossed, p.futile = 0, moveSet{}
	before, outer := s.budget.Used, s.budget.Narrow(states)
	outcome := seen.Lost
	for i := 0; i < len(s.easier) && outcome == seen.Lost; i++ {
		outcome = s.easier[i].attempt(p, s.attempts, true)
	}
	s.budget.Widen(outer)
	s.easierUsed += s.budget.Used - before
	switch outcome {
	case seen.Won:
		s.easierWins++
	case seen.Stopped:
		s.attempts++
	}
	return outcome == seen.Lost
}
