package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// The inputs of klondike-relative-v1 are the observation, re-indexed around
// each action: a card is named by its relation to the one that moves. They
// hold only what the cells and the legal actions do, and play no move.

// What the cells say of one card.
const (
	cardUnseen = iota
	cardHome
	cardFaceDown
	// A face-up card adds its exposure, and 4 for each class of the face-down cards under it.
	cardFaceUp
	// A talon card adds its place in a group of three, and 3 if it is in reach.
	// With limited passes it adds its depth in the waste instead.
	cardInTalon = cardFaceUp + 4*3
	// cardLater is cardInTalon for a card that comes after the one that moves.
	cardLater  = cardInTalon + 6
	cardStates = cardLater + 6
)

// What the cells say of a talon card's neighbours in rank. They add up.
const (
	parentIsTop = 1 << iota // or, for a king, a pile is empty
	followsHome
	childCovers
	grandchildCovers
	neighbourhoods
)

// Where a talon card lies beside the one that is taken.
const (
	liesEarlier = iota
	liesJustBefore
	liesLater
	liesLast
	talonSides
)

// A relation is a difference in rank and a change of suit.
type relation struct{ ranks, suit, input int }

const relations = 18

// relatives lists the cards within four ranks that can share a run or a
// foundation with a card. The two suits of the other colour share an input.
var relatives = func() (list []relation) {
	for ranks := -4; ranks <= 4; ranks++ {
		input := 2 * (ranks + 4)
		switch {
		case ranks == 0:
			list = append(list, relation{0, twinSuit, input}, relation{0, oppositeSuit, input + 1}, relation{0, secondSuit, input + 1})
		case ranks%2 == 0:
			list = append(list, relation{ranks, ownSuit, input}, relation{ranks, twinSuit, input + 1})
		default:
			list = append(list, relation{ranks, ownSuit, input}, relation{ranks, oppositeSuit, input + 1}, relation{ranks, secondSuit, input + 1})
		}
	}
	return list
}()

// The kinds of action that the cells tell apart. A draw is about the card that it buries.
const (
	talonToPile = iota
	talonToHome
	tableToPile
	tableToHome
	drawing
	relativeKinds
)

// Saved policies depend on every block's order, size and meaning.
var (
	relativeLayout inputs.Layout

	relRankState   = relativeLayout.Grid(ranks, cardLater)
	relCounts      = relativeLayout.Grid(3, stockSize+1)
	relPile        = relativeLayout.Grid(Piles, 2)
	relCoverParent = relativeLayout.Grid(3, cardLater)
	relTalon       = relativeLayout.Grid(6*3, neighbourhoods)
	relKindRank    = relativeLayout.Grid(relativeKinds, ranks+1)
	relKindSource  = relativeLayout.Grid(relativeKinds*4, Piles)
	relTarget      = relativeLayout.Grid(2, Piles+1)
	relRelative    = relativeLayout.Grid(relativeKinds*relations, cardStates)
	relTakenPlace  = relativeLayout.Grid(3*4, stockSize/3)
	relOtherTalon  = relativeLayout.Grid(talonSides*3*3, neighbourhoods)
	relInStep      = relativeLayout.Line(neighbourhoods)
)

// sight is a view, sorted for looking cards up.
type sight struct {
	*View
	state [packSize]uint8
	// known holds the talon's cards that have been seen, and order the place of each.
	known []uint8
	order [packSize]int8
	// movable holds the cards that have a legal action.
	movable uint64
}

func fillRelative(view env.View, legal []env.Action, dst *env.Features) {
	s := sight{View: view.(*View)}
	s.read(legal)
	dst.Reset()
	dst.Shared = s.position(dst.Shared)
	for _, action := range legal {
		dst.Index = s.action(dst.Index, action)
		dst.EndAction()
	}
}

// exposure is that of the cells.
func (s *sight) exposure(card uint8) int {
	return int(cardset.Bit(s.tops|s.reach, card) + 2*cardset.Bit(s.bases, card))
}

// downUnder counts the face-down cards in the pile of a face-up card.
func (s *sight) downUnder(card uint8) int { return int(s.down[s.pileOf(card)]) }

func (s *sight) read(legal []env.Action) {
	for _, action := range legal {
		if action < Draw {
			card, _ := splitAction(action)
			s.movable |= cardset.Of(card)
		}
	}
	for card := range uint8(packSize) {
		switch {
		case s.home&cardset.Of(card) != 0:
			s.state[card] = cardHome
		case s.faceUp&cardset.Of(card) != 0:
			s.state[card] = uint8(cardFaceUp + s.exposure(card) + 4*min((s.downUnder(card)+1)/2, 2))
		case s.mode.has(openView):
			s.state[card] = cardFaceDown // unless it is in the talon
		}
	}
	s.known = s.stock[:s.size-s.unseen]
	for order, card := range s.known {
		detail := order%3 + 3*s.exposure(card)
		if depth := int(s.waste) - 1 - order; s.redeals != endlessRedeals && depth >= 0 {
			detail = min(depth, 5)
		}
		s.state[card], s.order[card] = uint8(cardInTalon+detail), int8(order)
	}
}

// neighbours sorts cards by what their neighbours in rank show.
type neighbours struct{ parentIsTop, followsHome, childCovers, grandchildCovers uint64 }

func (s *sight) neighbours(tops, home uint64) neighbours {
	fitting, childCovers := cardset.Children(tops), cardset.Parents(s.covering)
	if cardset.Count(tops) < Piles {
		fitting |= cardset.Kings
	}
	return neighbours{fitting, cardset.NextHome(home), childCovers, cardset.Parents(childCovers & s.talon)}
}

func (n *neighbours) of(card uint8) int {
	has := func(set uint64) int { return int(set >> card & 1) }
	return parentIsTop*has(n.parentIsTop) + followsHome*has(n.followsHome) +
		childCovers*has(n.childCovers) + grandchildCovers*has(n.grandchildCovers)
}

func (s *sight) position(out []uint16) []uint16 {
	for pile := range Piles {
		out = append(out, relPile.At(int(s.down[pile]), inputs.Flag(s.up[pile] == 0)))
	}
	out = append(out, relCounts.At(0, s.faceDownCount()), relCounts.At(1, int(s.size-s.waste)), relCounts.At(2, len(s.known)))
	for card, state := range s.state {
		if state != cardUnseen {
			out = append(out, relRankState.At(card/oneRank, int(state)))
		}
	}
	for cards := s.covering; cards != 0; cards &= cards - 1 {
		card := cardset.Lowest(cards)
		for parents := cardset.Parents(cardset.Of(card)); parents != 0; parents &= parents - 1 {
			out = append(out, relCoverParent.At(s.downUnder(card)/2, int(s.state[cardset.Lowest(parents)])))
		}
	}
	near, movableBefore := s.neighbours(s.tops, s.home), 0
	for _, card := range s.known {
		if neighbourhood := near.of(card); neighbourhood != 0 {
			out = append(out, relTalon.At(3*int(s.state[card]-cardInTalon)+min(movableBefore, 2), neighbourhood))
		}
		movableBefore += int(cardset.Bit(s.movable, card))
	}
	return out
}

func (s *sight) action(out []uint16, action env.Action) []uint16 {
	card, to := splitAction(action)
	if action >= Draw {
		if s.waste == 0 || action != Draw {
			return append(out, relKindRank.At(drawing, ranks))
		}
		card = s.wasteTop()
		return s.relatives(append(out, relKindRank.At(drawing, Card(card).Rank())), card, drawing)
	}
	fromTalon := s.inTalon(card)
	kind := tableToPile
	if fromTalon {
		kind = talonToPile
	}
	kind += inputs.Flag(to == Foundation)
	out = append(out, relKindRank.At(kind, Card(card).Rank()))
	if state := s.state[card]; state >= cardFaceUp && state < cardInTalon {
		out = append(out, relKindSource.At(4*kind+s.exposure(card), s.downUnder(card)))
	}
	tops, home := s.tops, s.home|cardset.Of(card)
	if to != Foundation {
		covered := cardset.LowestOnly(s.up[to])
		tops, home = s.tops&^covered|cardset.Of(card), s.home
		if covered != 0 {
			out = append(out, relTarget.At(inputs.Flag(cardset.NextHome(s.home)&covered != 0), int(s.down[to])))
		}
	}
	if fromTalon {
		out = s.otherTalonCards(out, card, s.neighbours(tops, home))
	}
	return s.relatives(out, card, kind)
}

func (s *sight) relatives(out []uint16, card uint8, kind int) []uint16 {
	for _, r := range relatives {
		other := relative(int(card), r.ranks, r.suit)
		if other < 0 || other >= packSize {
			continue
		}
		state := int(s.state[other])
		if state >= cardInTalon && s.state[card] >= cardInTalon && s.order[other] > s.order[card] {
			state += cardLater - cardInTalon
		}
		out = append(out, relRelative.At(kind*relations+r.input, state))
	}
	return out
}

// otherTalonCards places the talon's cards around the one that is taken.
func (s *sight) otherTalonCards(out []uint16, taken uint8, near neighbours) []uint16 {
	at, movableBefore := int(s.order[taken]), 0
	for order, card := range s.known {
		side := liesEarlier
		switch {
		case order == at:
			out = append(out, relTakenPlace.At(4*(at%3)+min(movableBefore, 3), (len(s.known)-1-at)/3))
			continue
		case order == at-1:
			side = liesJustBefore
		case order == len(s.known)-1:
			side = liesLast
		case order > at:
			side = liesLater
		}
		if neighbourhood := near.of(card); neighbourhood != 0 {
			out = append(out, relOtherTalon.At(9*side+3*(order%3)+min(movableBefore, 2), neighbourhood))
			if order > at && (order-at)%3 == 0 {
				out = append(out, relInStep.Of(neighbourhood))
			}
		}
		movableBefore += int(cardset.Bit(s.movable, card))
	}
	return out
}
