package klondikesolver

import "github.com/patience-rl/patience/env/klondike"

// The features of a move, by which the search picks the likeliest first.
const (
	turnByHome = iota
	turnByPile
	emptyByHome
	emptyByPile
	looseHome
	stockHome
	stockPile
	turnDepth
	turnPlayable
	turnHosts
	turnTwinWaits
	homeRank
	homeOrphans
	homeFeedsHead
	homeFeeds
	homeSafe
	pileRank
	pileKing
	pileHostsHead
	pileHostsStock
	pileHostsLocked
	pileTwinHead
	pileTwinLocked
	pileTwinUp
	pileNext
	pileParentNext
	stockPlace
	stockUncovers
	stockSkips
	stockIsTop
	stockRedeal
	stockOffBeat
	noise
	firstRun
	features
)

type weights [features]int32

var byThrees = weights{turnByHome: 713, turnByPile: 1034, emptyByHome: 587, emptyByPile: 482, looseHome: 230, stockHome: 609, stockPile: -125, turnDepth: 99, turnPlayable: 123, turnHosts: 56, turnTwinWaits: -363, homeRank: -15, homeOrphans: -99, homeFeedsHead: 270, homeFeeds: 48, homeSafe: 237, pileRank: -5, pileKing: -186, pileHostsHead: 1262, pileHostsStock: 388, pileHostsLocked: 269, pileTwinHead: -762, pileTwinLocked: -250, pileTwinUp: 811, pileNext: -451, pileParentNext: -127, stockPlace: -10, stockUncovers: 190, stockSkips: -16, stockIsTop: 80, stockRedeal: 234, stockOffBeat: 283, noise: 906, firstRun: 100}

var reserveWeights = weights{turnByHome: 662, turnByPile: 369, emptyByHome: 869, emptyByPile: 291, looseHome: 807, stockHome: 395, stockPile: 727, turnDepth: 87, turnPlayable: 256, turnHosts: 263, turnTwinWaits: -259, homeRank: -28, homeOrphans: 29, homeFeedsHead: 545, homeFeeds: 46, homeSafe: 369, pileRank: 20, pileKing: 28, pileHostsHead: 442, pileHostsStock: 340, pileHostsLocked: 102, pileTwinHead: -36, pileTwinLocked: -577, pileTwinUp: -263, pileNext: -58, pileParentNext: 504, stockPlace: -33, stockUncovers: -185, stockSkips: -1, stockIsTop: -572, stockRedeal: -86, stockOffBeat: -342, noise: 1501, firstRun: 68}

var limitedWeights = weights{turnByHome: 865, turnByPile: 794, emptyByHome: 421, emptyByPile: 398, looseHome: 297, stockHome: 475, stockPile: 673, turnDepth: 41, turnPlayable: 135, turnHosts: 39, turnTwinWaits: -203, homeRank: 3, homeOrphans: 57, homeFeedsHead: 150, homeFeeds: -88, homeSafe: 509, pileRank: 4, pileKing: -94, pileHostsHead: 301, pileHostsStock: 174, pileHostsLocked: -72, pileTwinHead: -155, pileTwinLocked: -89, pileTwinUp: 271, pileNext: 463, pileParentNext: 342, stockPlace: -140, stockUncovers: 290, stockSkips: -244, stockIsTop: 990, stockRedeal: -458, stockOffBeat: -125, noise: 1131, firstRun: 101}

// undoable is the score of a move that gains nothing by itself.
const undoable = -1 << 16

// scored is a move under its score, so that the greatest is the best.
type scored int32

// rate appends the choices with their scores.
func (s *search) rate(dst []scored, p *position, c *choices, safe set, now places) []scored {
	if c.home.count()+c.straight.count()+c.crossed.count() == 1 {
		switch {
		case c.home != 0:
			return append(dst, scored(toHome|move(c.home.first())))
		case c.straight != 0:
			return append(dst, scored(toStraight|move(c.straight.first())))
		}
	}
	w := s.weights
	heads, next := p.heads(), p.home.next()
	waiting := heads &^ s.bottoms &^ c.open
	playable := c.open | next
	unplaced := p.locked | p.stock
	for cards := c.home; cards != 0; cards &= cards - 1 {
		card := cards.first()
		score := w[homeRank]*int32(card&15) + w[homeSafe]*safe.bit(card) +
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
			score += w[turnByHome] + s.rateTurn(card, playable, waiting)
		}
		dst = append(dst, scored(score+s.jitter.Next(w[noise]))<<8|scored(toHome|move(card)))
	}
	for cards := c.straight | c.crossed; cards != 0; cards &= cards - 1 {
		card := cards.first()
		score := w[pileRank]*int32(card&15) + w[pileKing]*kings.bit(card) + w[pileNext]*next.bit(card) +
			w[pileParentNext]*(next&p.up).children().bit(card)
		switch {
		case p.stock.has(card):
			score += w[stockPile] + s.rateStock(p, card, playable, now) +
				w[pileHostsHead]*waiting.parents().bit(card) + w[pileHostsStock]*p.stock.parents().bit(card) +
				w[pileHostsLocked]*p.locked.parents().bit(card) + w[pileTwinHead]*heads.twins().bit(card) +
				w[pileTwinLocked]*p.locked.twins().bit(card) + w[pileTwinUp]*p.up.twins().bit(card)
		case !heads.has(card):
			score = undoable
		case s.bottoms.has(card):
			score += w[emptyByPile]
		default:
			score += w[turnByPile] + s.rateTurn(card, playable, waiting) + w[turnTwinWaits]*p.locked.twins().bit(card)
		}
		rated := scored(score+s.jitter.Next(w[noise]))<<8 | scored(card)
		if c.straight.has(card) {
			dst = append(dst, rated|scored(toStraight))
		}
		if c.crossed.has(card) {
			dst = append(dst, rated|scored(toCrossed))
		}
	}
	return dst
}

func (s *search) rateTurn(card uint8, playable, waiting set) int32 {
	w, turned := s.weights, s.under[card&63].first()
	return w[turnDepth]*s.depth[card&63] + w[turnPlayable]*playable.bit(turned) + w[turnHosts]*waiting.parents().bit(turned)
}

func (s *search) rateStock(p *position, card uint8, playable set, now places) int32 {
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

func weightsFor(rules klondike.Rules) *weights {
	switch {
	case rules.Passes != klondike.Unlimited:
		return &limitedWeights
	case rules.Draw == 1:
		return &reserveWeights
	}
	return &byThrees
}
