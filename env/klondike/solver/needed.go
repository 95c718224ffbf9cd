package solver

// dropWaiting drops the moves that can wait, by the rules that hold for this
// search. Stock holds the stock cards in reach.
func (s *search) dropWaiting(p *position, c *choices, stock, safe set) {
	if c.open&kings != 0 || (p.heads()|stock|p.home)&kings == 0 {
		c.keepToPile(^(p.heads() & s.bottoms)) // an empty pile can wait for its king
	}
	var spare set
	if s.reserve(p) {
		spare = stock
	}
	if !s.wholeRuns && !s.canReturn {
		s.keepNeeded(p, c, stock, spare)
		return
	}
	if s.canReturn || spare != 0 {
		s.keepHelpers(p, c, stock, spare, safe)
	}
	if !s.wholeRuns {
		homeFirst(p, c, spare)
	}
}

func (c *choices) keepToPile(cards set) { c.straight, c.crossed = c.straight&cards, c.crossed&cards }

// keepNeeded drops the moves that can wait. It applies where runs may be split
// and no card returns from the foundations.
//
// Call a move a goal if it turns a card or changes which stock cards can be
// reached. Every other move can be put off until a goal depends on it: for the
// card before it on a foundation, or for a parent to spare. So the search needs
// only the moves from which such a chain leads to a goal. Spare cards are
// stock cards that can be had at any time, so that taking one is no goal.
func (s *search) keepNeeded(p *position, c *choices, stock, spare set) {
	heads := p.heads()
	bottoms := heads & s.bottoms
	goals := heads&^bottoms | stock&^spare
	if (c.home|c.straight)&^goals == 0 {
		return
	}
	loose := p.up &^ goals

	// What could go home, and what could find a parent, before the next goal.
	canHome := (p.home | loose | spare).unbroken() &^ p.home & (p.up | stock)
	canLie := c.open | (canHome & loose &^ bottoms).twins()
	for {
		wider := canLie | (canLie & spare).children()
		if wider&bottoms|canHome&(bottoms|kings&loose) != 0 {
			wider |= kings
		}
		if wider == canLie {
			break
		}
		canLie = wider
	}
	calm := calm(p, c.open, (goals|spare|bottoms)&canLie, canHome&p.up)

	needHome, needParent := goals&canHome, goals&canLie
	for {
		needHome = needHome.andLower() & canHome
		short := (needParent.either() | (needHome & (p.up | needParent)).children()) &^ calm
		home := needHome | short&canHome&loose&^bottoms
		parent := needParent | short.parents()&spare&canLie
		if short&kings != 0 {
			home |= canHome & (bottoms | kings&loose)
			parent |= canLie & bottoms
		}
		if home == needHome && parent == needParent {
			break
		}
		needHome, needParent = home, parent
	}
	c.home &= needHome
	c.straight &= needParent
}

// calm returns the pairs of twins that have a parent to spare and at most one
// move that could use it up: a card arriving, or a parent leaving for home.
func calm(p *position, open, arriving, leaving set) set {
	left := leaving.straightChildren()
	cards := open &^ (arriving.both() | left.both() | arriving.either()&left.either()) &^ kings
	if (arriving & kings).count() <= p.emptyPiles() {
		cards |= kings
	}
	return cards
}

// keepHelpers is a weaker keepNeeded that holds under any rules. A card comes
// back from a foundation, or out of the spare cards that the stock always has
// to hand, only when the moves that follow at once need it there.
func (s *search) keepHelpers(p *position, c *choices, stock, spare, safe set) {
	seeking, open := p.heads()|stock&^spare|(p.home.next()&p.up).children(), c.open
	if s.wholeRuns {
		// It matters which twin a card goes on, so one more parent may always help.
		seeking, open = seeking|p.lying(), 0
	}
	var returnable, helpers set
	if s.canReturn {
		returnable = p.home &^ safe
	}
	for {
		wider := (seeking &^ open).parents() & (returnable | spare)
		wider |= (helpers &^ (open &^ helpers.both())).parents() & (returnable | spare)
		wider |= helpers | (helpers&p.home)<<1&p.home
		if wider == helpers {
			break
		}
		helpers = wider
	}
	c.keepToPile(^(p.home | spare) | helpers)
	c.home &^= spare &^ ((p.home | spare).unbroken() & p.up).andLower()
}

// homeFirst applies where cards may return from the foundations. A card that
// lies on another can then go home and come back at no cost, so a move that
// cannot be undone waits for it, unless that move needs the card as a parent.
func homeFirst(p *position, c *choices, spare set) {
	free := c.home & p.up &^ p.locked
	if free == 0 {
		return
	}
	var hosted, twin set
	if pair := free.either(); pair.count() == 2 {
		hosted, twin = free.children(), pair&p.locked
	}
	c.home &= free | twin | spare
	c.straight &= p.home | hosted | spare
}
