package solver

import "github.com/patience-rl/patience/env/internal/seen"

// undoable is the score of a move that gains nothing by itself.
const undoable = -1 << 16

// scored is a move under its score, so that the greatest is the best.
type scored int32

const moveBits = 8

// rate appends the choices with their scores.
func (s *search) rate(dst []scored, p *position, c *choices, safe set, now places) []scored {
	cards := c.home | c.straight
	secondMoves := cards.beyondFirst() | c.home&c.straight | c.crossed | c.ontoCrosser
	if secondMoves == 0 {
		// An only move needs no score.
		return append(dst, scored(toStraight*move(c.straight.bit(cards.first()))|move(cards.first())))
	}
	playable := c.open | p.home.next()
	wanted := (p.heads() &^ s.bottoms &^ c.open).parents()
	if c.home != 0 {
		dst = s.rateHome(dst, p, c.home, safe, playable, wanted, now)
	}
	if c.straight|c.crossed|c.ontoCrosser != 0 {
		dst = s.ratePile(dst, p, c, playable, wanted, now)
	}
	return dst
}

// rateHome rates moves to the foundations. Playable cards could move if they
// were free, and wanted ones are parents that the head of a run waits for.
func (s *search) rateHome(dst []scored, p *position, cards, safe, playable, wanted set, now places) []scored {
	w, heads, unplaced := s.weights, p.heads(), p.locked|p.stock
	for ; cards != 0; cards &= cards - 1 {
		card := cards.first()
		score := w[homeRank]*rankOf(card) + w[homeSafe]*safe.bit(card) +
			w[homeOrphans]*(unplaced.straightParents().bit(card)+unplaced.crossedParents().bit(card)) +
			w[homeFeedsHead]*heads.bit(card+1) + w[homeFeeds]*(p.up|p.stock).bit(card+1)
		switch {
		case p.stock.has(card):
			score += w[stockHome] + s.rateStock(p, card, playable, now)
		case !heads.has(card):
			score += w[looseHome]
		case s.bottoms.has(card):
			score += w[emptyByHome]
		default:
			score += w[turnByHome] + s.rateTurn(p, card, playable, wanted)
		}
		dst = append(dst, s.vary(score, toHome|move(card)))
	}
	return dst
}

func (s *search) ratePile(dst []scored, p *position, c *choices, playable, wanted set, now places) []scored {
	w, heads, next := s.weights, p.heads(), p.home.next()
	blocking, overStock, overLocked := (next & p.up).children(), p.stock.parents(), p.locked.parents()
	for cards := c.straight | c.crossed | c.ontoCrosser; cards != 0; cards &= cards - 1 {
		card := cards.first()
		twin := twinOf(card)
		score := w[pileRank]*rankOf(card) + w[pileKing]*kings.bit(card) + w[pileNext]*next.bit(card) + w[pileParentNext]*blocking.bit(card)
		switch {
		case p.stock.has(card):
			score += w[stockPile] + s.rateStock(p, card, playable, now) +
				w[pileHostsHead]*wanted.bit(card) + w[pileHostsStock]*overStock.bit(card) + w[pileHostsLocked]*overLocked.bit(card) +
				w[pileTwinHead]*heads.bit(twin) + w[pileTwinLocked]*p.locked.bit(twin) + w[pileTwinUp]*p.up.bit(twin)
		case !heads.has(card):
			score = undoable
		case s.bottoms.has(card):
			score += w[emptyByPile]
		default:
			score += w[turnByPile] + s.rateTurn(p, card, playable, wanted) + w[turnTwinLocked]*p.locked.bit(twin)
		}
		if c.straight.has(card) {
			dst = append(dst, s.vary(score, toStraight|move(card)))
		}
		if c.crossed.has(card) {
			dst = append(dst, s.vary(score, toCrossed|move(card)))
		}
		if c.ontoCrosser.has(card) {
			dst = append(dst, s.vary(score-1, toCrosser|move(card)))
		}
	}
	return dst
}

// vary adds to a score what this search has learnt of the move, and after a
// restart some noise.
func (s *search) vary(score int32, m move) scored {
	score += int32(s.history[m]) + s.jitter.Next(s.weights[noise])
	return scored(score)<<moveBits | scored(m)
}

// learn notes how a move turned out. One that was still being tried at a
// restart may be the mistake, so it goes later. One that fails again and again
// is one that the position keeps needing, so it goes earlier.
func (s *search) learn(m move, outcome seen.Outcome) {
	const limit = 1500
	change := s.weights[failed]
	if outcome == seen.Stopped {
		change = s.weights[stale]
	}
	s.history[m] = int16(min(max(int32(s.history[m])+change, -limit), limit))
}

func (s *search) rateTurn(p *position, card uint8, playable, wanted set) int32 {
	w, turned := s.weights, s.under[card&63].first()
	if s.turns != nil {
		turned = s.nextTurn(p.locked &^ p.up)
	}
	return w[turnDepth]*s.depth[card&63] + w[turnPlayable]*playable.bit(turned) + w[turnHosts]*wanted.bit(turned)
}

func (s *search) rateStock(p *position, card uint8, playable set, now places) int32 {
	if s.reserve(p) {
		return 0
	}
	w, place := s.weights, s.place(p, card)
	score := w[stockPlace]*int32(place) + w[stockOffBeat]*int32(^everyThird>>place&1) + w[stockRedeal]*int32(^now>>place&1)
	if before := set(p.key & (s.step[card&63] - 1)); before != 0 {
		score += w[stockUncovers] * playable.bit(s.order[before.last()])
	}
	if place < p.drawn {
		if place+1 == p.drawn {
			score += w[stockIsTop]
		}
		return score
	}
	return score + w[stockSkips]*int32(place-p.drawn)
}

// takeBest removes the best of the moves.
func takeBest(moves []scored) (move, []scored) {
	best := 0
	for i := 1; i < len(moves); i++ {
		if moves[i] > moves[best] {
			best = i
		}
	}
	m, last := move(moves[best]), len(moves)-1
	moves[best] = moves[last]
	return m, moves[:last]
}
