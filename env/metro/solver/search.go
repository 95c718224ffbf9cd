package solver

import (
	"math/bits"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/seen"
	"github.com/patience-rl/patience/env/metro"
)

const drawSize = 3

// What a play is worth, for each unplaced card that the tops would then match.
// These change how soon the search decides, never what.
const (
	matchedOnce  = 40
	matchedTwice = 8
	matchedPile  = 100 // in the Playing Pile
	matchedNext  = 60  // on top of it
	matchedSoon  = 30  // in the next draw
)

const (
	firstRun = 150 // the states before the first restart
	noise    = 300 // what a restart may add to a play's worth
)

type position struct {
	unplaced uint64 // by card
	playing  uint64 // by place in the row
	tops     [metro.Piles]uint8
	drawn    uint8 // the stock is the row from here on
}

func (s *Solver) run(recall bool) seen.Outcome {
	return s.budget.Restart(firstRun, func(attempt uint64) seen.Outcome {
		s.jitter = seen.Jitter(attempt)
		s.line = s.line[:0]
		s.recall, s.recalled = recall, false
		return s.visit(s.start, false)
	})
}

// top returns the top card of a Playing Pile, or one that matches nothing.
func (s *Solver) top(playing uint64) uint8 {
	if playing == 0 {
		return uint8(metro.Unknown)
	}
	return s.row[(bits.Len64(playing)-1)&63] & 63
}

// matched returns the cards that match at least one of the tops, and at least two.
func (s *Solver) matched(tops *[metro.Piles]uint8) (once, twice uint64) {
	a, b, c, d := s.matches[tops[0]&63], s.matches[tops[1]&63], s.matches[tops[2]&63], s.matches[tops[3]&63]
	return a | b | c | d, a&b | c&d | (a|b)&(c|d)
}

// identity ignores the order of the piles, and which of a kind a top is.
func (s *Solver) identity(p *position) (key uint64, tag uint32) {
	a, b, c, d := s.kind[p.tops[0]&63], s.kind[p.tops[1]&63], s.kind[p.tops[2]&63], s.kind[p.tops[3]&63]
	// Sort the four; b and c are put in order below.
	a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
	a, c, b, d = min(a, c), max(a, c), min(b, d), max(b, d)
	return p.unplaced | uint64(p.drawn)<<metro.PackSize, uint32(a) | uint32(min(b, c))<<6 | uint32(max(b, c))<<12 | uint32(d)<<18
}

// stranded reports that a card of the Playing Pile matches no top, and none of
// the cards that can still be played before it.
func (s *Solver) stranded(p *position, matched uint64) bool {
	for cards := p.unplaced &^ matched &^ s.stock(p); cards != 0; cards &= cards - 1 {
		if card := bits.TrailingZeros64(cards) & 63; s.matches[card]&s.later[card]&p.unplaced == 0 {
			return true
		}
	}
	return false
}

// stock returns the cards that have not been drawn.
func (s *Solver) stock(p *position) uint64 {
	if p.drawn == 0 {
		return s.cards
	}
	return s.later[s.row[(p.drawn-1)&63]&63]
}

// visit searches from p. With recall, a win that the table holds ends the search.
func (s *Solver) visit(p position, recall bool) seen.Outcome {
	if p.unplaced == 0 {
		return seen.Won
	}
	matched, _ := s.matched(&p.tops)
	if matched>>s.top(p.playing)&1 == 0 {
		if p.drawn == s.size || s.stranded(&p, matched) {
			return seen.Lost
		}
		return s.draw(p)
	}
	key, tag := s.identity(&p)
	switch known := seen.Outcome(s.known.Find(key, tag).Value()); {
	case known == seen.Lost || s.stranded(&p, matched):
		return seen.Lost
	case known == seen.Won && recall:
		s.recalled = true
		return seen.Won
	case !s.budget.Spend():
		return seen.Stopped
	}
	outcome := s.play(p)
	if outcome == seen.Lost && s.optional && p.drawn < s.size {
		outcome = s.draw(p)
	}
	if outcome != seen.Stopped {
		s.known.Find(key, tag).Set(uint32(outcome))
	}
	return outcome
}

func (s *Solver) draw(p position) seen.Outcome {
	p.playing |= (1<<drawSize - 1) << p.drawn
	p.drawn += drawSize
	return s.try(p, metro.Draw)
}

func (s *Solver) try(after position, action env.Action) seen.Outcome {
	outcome := s.visit(after, s.recall)
	if outcome == seen.Won {
		s.line = append(s.line, action)
	}
	return outcome
}

// play tries the top card on each pile that takes it, best first.
func (s *Solver) play(p position) seen.Outcome {
	card := s.top(p.playing)
	p.playing &^= 1 << (s.place[card] & 63)
	p.unplaced &^= 1 << card
	var scores [metro.Piles]int32
	piles := s.candidates(&p, card)
	if piles&(piles-1) != 0 {
		s.rate(&scores, &p, card, piles)
	}
	for piles != 0 {
		best := bits.TrailingZeros8(piles) & 3
		for pile := best + 1; pile < metro.Piles; pile++ {
			if piles>>pile&1 != 0 && scores[pile] > scores[best] {
				best = pile
			}
		}
		piles &^= 1 << best
		after := p
		after.tops[best] = card
		if outcome := s.try(after, env.Action(best)); outcome != seen.Lost {
			return outcome
		}
	}
	return seen.Lost
}

// candidates returns the piles worth covering with card. Of two tops that
// match the same unplaced cards, one will do. If play is optional, matching
// more never hurts, so the top that matches only some of them is the one.
func (s *Solver) candidates(p *position, card uint8) (piles uint8) {
	var useful [metro.Piles]uint64
	for pile, top := range p.tops {
		useful[pile] = s.matches[top&63] & p.unplaced
		keep := s.matches[top&63]>>card&1 != 0
		for other := 0; keep && other < pile; other++ {
			switch {
			case piles>>other&1 == 0:
			case useful[other] == useful[pile] || s.optional && useful[other]&^useful[pile] == 0:
				keep = false
			case s.optional && useful[pile]&^useful[other] == 0:
				piles &^= 1 << other
			}
		}
		if keep {
			piles |= 1 << pile
		}
	}
	return piles
}

func (s *Solver) rate(scores *[metro.Piles]int32, p *position, card, piles uint8) {
	playing, next := p.unplaced&^s.stock(p), s.top(p.playing)
	soon := s.stock(p) &^ s.later[s.row[(min(p.drawn+drawSize, s.size)-1)&63]&63]
	for ; piles != 0; piles &= piles - 1 {
		pile := bits.TrailingZeros8(piles) & 3
		tops := p.tops
		tops[pile] = card
		once, twice := s.matched(&tops)
		scores[pile] = matchedOnce*count(once&p.unplaced) + matchedTwice*count(twice&p.unplaced) +
			matchedPile*count(once&playing) + matchedNext*int32(once>>next&1) + matchedSoon*count(once&soon) + s.jitter.Next(noise)
	}
}

func count(cards uint64) int32 { return int32(bits.OnesCount64(cards)) }
