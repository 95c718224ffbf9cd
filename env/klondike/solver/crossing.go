package solver

import "slices"

// Where runs move whole, a progress action may begin with a crossing: a top
// card changes to its other parent, and the card that is played then goes on
// it or takes its place. The full search needs none, as it shifts cards freely.

// crossers returns the top cards whose other parent is free.
func (p *position) crossers() set {
	tops := p.up &^ p.covered()
	return p.lying() & tops & tops.children()
}

// addCrossings adds the moves that begin with one, for cards that some pile takes.
func (c *choices) addCrossings(p *position, cards set) {
	crossers := p.crossers()
	c.ontoCrosser = cards & crossers.children()
	replacing, covered := cards&crossers.twins(), p.covered()
	c.straight |= replacing & covered.straightChildren()
	c.crossed |= replacing & covered.crossedChildren()
}

// namedParent returns the card that a toStraight or toCrossed move goes on.
func (m move) namedParent() set {
	if m.kind() == toCrossed {
		return only(m.card()).crossedParents()
	}
	return only(m.card()).straightParents()
}

// parent returns the card that a move to a pile goes on, where runs move whole.
func (p *position) parent(m move) set {
	if m.kind() == toCrosser {
		return only(m.card()).parents() & p.crossers()
	}
	return m.namedParent()
}

// shifts reports whether a move changes a card's parent, where runs move whole.
func (p *position) shifts(m move) bool {
	card := only(m.card())
	if m.kind() == toHome {
		return p.covered()&card != 0
	}
	return m.kind() == toCrosser || p.lying()&card != 0 || p.covered()&p.parent(m) != 0
}

// rearrange records which parents the cards lie on after a move. Twins share
// one bit, so a card that takes its twin's place sends it across.
func (p *position) rearrange(m move) {
	card := only(m.card())
	if m.kind() == toHome {
		p.crossed ^= (p.covered() & card).children()
		return
	}
	parent := p.parent(m)
	if m.kind() == toCrosser {
		p.crossed ^= parent.either()
	}
	p.crossed &^= card.either()
	if parent == card.crossedParents() {
		p.crossed |= card.either()
	}
}

// parentAfterCrossing makes any crossing that a move needs, and returns the
// card that it then goes on.
func (h *speller) parentAfterCrossing(m move) set {
	card, parent := only(m.card()), m.namedParent()
	for _, pile := range h.piles {
		if len(pile) < 2 {
			continue
		}
		top, under := only(pile[len(pile)-1]), only(pile[len(pile)-2])
		switch {
		case m.kind() != toCrosser && top == card.twins() && under == parent:
		case m.kind() == toCrosser && card.parents()&top != 0 && top.parents()&under != 0 && h.isTop(under.twins()):
			parent = top
		default:
			continue
		}
		h.toPile(top.first(), under.twins())
		if !h.byHand {
			h.actions = h.actions[:len(h.actions)-1] // it is part of the next action
		}
		break
	}
	return parent
}

func (h *speller) isTop(card set) bool {
	return slices.ContainsFunc(h.piles[:], func(pile []uint8) bool { return len(pile) > 0 && card.has(pile[len(pile)-1]) })
}
