package solver

import (
	"github.com/patience-rl/patience/env/internal/seen"
)

// search is a depth-first search under one set of rules.
//
// Its table leaves the size of the waste out of a position. That size matters
// only until the next stock card is taken, so an entry lists the places from
// which that card has been tried, and a later visit tries just the others. An
// entry also holds a place from which it is known to win.
type search struct {
	*layout
	draw      uint8
	wholeRuns bool // a run moves whole or one card at a time
	canShift  bool // with wholeRuns: a top card may change parents for no gain
	canReturn bool // a card may leave a foundation
	weights   *weights

	proofs
	history [256]int16 // by move

	table  seen.Table
	budget *seen.Budget
	jitter seen.Jitter
	// recall lets a win from the table end a search, which leaves line short.
	recall bool
	// line is the last win, backwards, without the moves that settle makes.
	line []move
	// winPlace is the place of the first stock card of the win being unwound.
	winPlace uint8
	// recalled says that line ends in a win from the table.
	recalled bool
}

const (
	winAt     = stockSize + 1 // in an entry's value: winPlace+1, or 0
	mostMoves = 32            // more would only cost an allocation
)

// cyclic reports whether a position can come round again. If so, the table
// holds proven losses only after a search that ends in one.
func (s *search) cyclic() bool { return s.canReturn || s.canShift }

// run searches from p, which it does not change.
func (s *search) run(p *position, recall bool) seen.Outcome {
	s.easierUsed, s.attempts = 0, 0
	if s.cyclic() {
		return s.attempt(*p, 0, recall)
	}
	return s.budget.Restart(int64(s.weights[firstRun]), func(number uint64) seen.Outcome {
		return s.attempt(*p, number, recall)
	})
}

// attempt searches once, in an order that depends on number.
func (s *search) attempt(p position, number uint64, recall bool) seen.Outcome {
	s.jitter = seen.Jitter(number)
	s.line = s.line[:0]
	s.recall, s.recalled = recall, false
	s.wary = number > 1 || s.cyclic()
	outcome := s.visit(&p, allPlaces, false)
	if outcome != seen.Lost && s.cyclic() {
		s.table.Reset()
	}
	return outcome
}

// visit searches from p, which it may change. The next stock card is to come
// from the places in play, as the others are searched elsewhere.
func (s *search) visit(p *position, inPlay places, recall bool) seen.Outcome {
	safe := s.settle(p)
	if p.home == pack {
		s.winPlace = stockSize
		return seen.Won
	}
	now, later := s.reach(p)
	forced, wait := s.forcedFromStock(p, safe, now)
	if forced != 0 {
		p.futile = moveSet{}
		return s.try(p, toHome|move(forced.first()), inPlay, now)
	}
	key, tag := p.identity()
	entry := s.table.Find(key, tag)
	before := entry.Value()
	if win := uint8(before >> winAt); recall && win != 0 && (now | anyWaste).has(win-1) {
		s.winPlace, s.recalled = win-1, true
		return seen.Won
	}
	inPlay &= (now | anyWaste) &^ places(before)
	if inPlay == 0 {
		return seen.Lost
	}
	if !s.budget.Spend() {
		return seen.Stopped
	}
	entry.Set(before | uint32(inPlay))

	at := inPlay &^ wait
	if inPlay&anyWaste != 0 {
		at |= later
	}
	outcome := s.branch(p, safe, now, inPlay, at)
	switch outcome {
	case seen.Won:
		s.table.Find(key, tag).Set(before&uint32(allPlaces) | uint32(s.winPlace+1)<<winAt)
	case seen.Stopped:
		s.table.Find(key, tag).Set(before)
	}
	return outcome
}

// branch tries the moves of p, best first, with stock cards from at.
func (s *search) branch(p *position, safe set, now, inPlay, at places) seen.Outcome {
	c := s.choose(p, safe, at)
	if c.home|c.straight|c.crossed|c.ontoCrosser == 0 {
		return seen.Lost
	}
	if s.wary && s.deadlocked(p, now) {
		return seen.Lost
	}
	var buffer [mostMoves]scored
	moves := s.rate(buffer[:0], p, &c, safe, now)
	tests := s.beginTests()
	for {
		var m move
		m, moves = takeBest(moves)
		outcome := s.try(p, m, inPlay, now)
		s.learn(m, outcome)
		if outcome != seen.Lost || len(moves) == 0 || s.hopeless(p, now, &tests) {
			return outcome
		}
		// A move that can be undone may have led back to the path, and not yet be lost.
		if !s.cyclic() || (p.locked | p.stock).has(m.card()) {
			p.futile.add(m)
		}
	}
}

func (s *search) try(p *position, m move, inPlay, now places) seen.Outcome {
	fromStock := p.stock.has(m.card())
	if fromStock {
		inPlay = allPlaces
	}
	after := *p
	s.apply(&after, m)
	outcome := s.visit(&after, inPlay, s.recall)
	if outcome == seen.Won {
		s.line = append(s.line, m)
		if fromStock {
			s.winPlace = s.place(p, m.card())
			if !now.has(s.winPlace) {
				s.winPlace = stockSize
			}
		}
	}
	return outcome
}
