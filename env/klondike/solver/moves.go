package solver

// move is a card and where it goes. Where the card is says what else happens:
// the draws that reach it, or the turning of the card under it.
type move uint8

const (
	toHome     move = iota << 6
	toStraight      // to a pile; if runs may be split, to any that takes it
	toCrossed
	toCrosser // to the parent that can cross, once it has

	cardBits move = 63
)

func (m move) card() uint8 { return uint8(m & cardBits) }
func (m move) kind() move  { return m &^ cardBits }

// moveSet holds the cards that make each kind of move.
type moveSet struct{ home, straight, crossed set }

func (ms *moveSet) add(m move) {
	switch m.kind() {
	case toHome:
		ms.home |= only(m.card())
	case toStraight:
		ms.straight |= only(m.card())
	case toCrossed:
		ms.crossed |= only(m.card())
	}
}

// choices holds the moves to try.
type choices struct {
	moveSet
	ontoCrosser set
	// open holds every card that some pile would take, wherever it is.
	open set
}

// apply makes a move. Sending home a covered card first shifts the cards on it
// to its twin.
func (s *search) apply(p *position, m move) {
	card := m.card()
	cards := only(card)
	s.wake(p, m)
	if s.wholeRuns {
		p.rearrange(m)
	}
	if p.stock&cards != 0 {
		s.takeFromStock(p, card)
	} else if p.locked&cards != 0 {
		s.unlock(p, card)
	}
	if m.kind() == toHome {
		p.up, p.home = p.up&^cards, p.home|cards
	} else {
		p.up, p.home = p.up|cards, p.home&^cards
	}
}

// wake drops from p.futile the moves that m might not have followed, or not to
// the same position.
func (s *search) wake(p *position, m move) {
	card := only(m.card())
	var home, pile set
	switch {
	case s.wholeRuns && p.shifts(m):
		home, pile = pack, pack // the card that shifts must have nothing on it
	case m.kind() == toHome:
		home, pile = card.twins(), card.children()
	case card&kings != 0:
		pile = kings
	default:
		home, pile = card.parents(), card.twins()
	}
	if p.stock&card != 0 && !s.reserve(p) {
		home, pile = home|p.stock, pile|p.stock // the order of stock cards matters
	}
	p.futile = moveSet{p.futile.home &^ home, p.futile.straight &^ pile, p.futile.crossed &^ pile}
}

// unlock turns the card under the head of a run.
func (s *search) unlock(p *position, card uint8) {
	if s.turns != nil {
		s.unlockByTurn(p, card)
		return
	}
	p.locked &^= only(card)
	p.up |= s.under[card&63]
	p.key -= s.step[card&63]
}

// settle sends home every safe card in the piles, and returns the safe cards.
// What lies on a safe card is safe too, so covering needs no check.
func (s *search) settle(p *position) set {
	for {
		safe := safe(p.home, s.canReturn)
		cards := p.home.next() & safe & p.up
		if cards == 0 {
			p.crossed &= p.lying().either()
			return safe
		}
		for heads := cards & p.locked; heads != 0; heads &= heads - 1 {
			s.unlock(p, heads.first())
		}
		p.up, p.home = p.up&^cards, p.home|cards
	}
}

// forcedFromStock returns a safe stock card whose going home can do no harm,
// if there is one. Where the last card is safe but drawing through to it would
// lose this pass's cards, it returns the places that can wait until after it.
func (s *search) forcedFromStock(p *position, safe set, now places) (forced set, wait places) {
	cards := p.stock & p.home.next() & safe
	switch {
	case cards == 0:
		return 0, 0
	case s.reserve(p):
		return cards, 0
	case s.draw == 1:
		return s.cardsAt(p, cards, lastOfFirst(int(p.drawn))), 0
	case p.redeals() != endless:
		return 0, 0
	}
	last := lastOfFirst(p.stock.count())
	cards = s.cardsAt(p, cards, last)
	if cards == 0 {
		return 0, 0
	}
	if now&^(everyThird|last) == 0 {
		return cards, 0
	}
	return 0, everyThird &^ last
}

// choose returns the moves worth trying, given the stock's places in play. It
// drops from p.futile those that are no longer legal.
func (s *search) choose(p *position, safe set, at places) (c choices) {
	next, lying, heads := p.home.next(), p.lying(), p.heads()
	c.open = room(p.up, lying)
	clearable := p.up & c.open.straightParents()
	if p.emptyPiles() > 0 {
		c.open |= kings
	}
	stock := p.stock
	if !s.reserve(p) {
		// Only cards that could be played after a few other moves are worth a look.
		if !s.canReturn {
			stock &= c.open | kings | (p.up | p.home).unbroken() | lying.twins()
		}
		stock = s.cardsAt(p, stock, at)
	}
	c.home = next & (clearable | stock)
	c.straight = c.open & (heads | stock&^(next&safe))
	if s.canReturn {
		c.straight |= c.open & (next >> 1) & p.home &^ safe
	}
	toPile := c.straight
	if s.wholeRuns {
		s.chooseParents(p, &c)
	}
	f := moveSet{p.futile.home & c.home, p.futile.straight & c.straight, p.futile.crossed & c.crossed}
	p.futile = f
	c.moveSet = moveSet{c.home &^ f.home, c.straight &^ f.straight, c.crossed &^ f.crossed}
	s.dropWaiting(p, &c, stock, safe)
	if s.wholeRuns && !s.canShift {
		c.addCrossings(p, toPile)
	}
	return c
}

// chooseParents narrows the choices to the rule that a run moves whole or one
// card at a time, under which it matters which twin a card goes on.
func (s *search) chooseParents(p *position, c *choices) {
	covered, lying := p.covered(), p.lying()
	tops := p.up &^ covered
	lone := lying & tops
	c.home &^= covered &^ lone.parents()
	cards := c.straight
	if s.canShift {
		cards |= lone
	}
	c.straight = cards & (tops.straightChildren() | kings)
	c.crossed = cards & tops.crossedChildren()
}
