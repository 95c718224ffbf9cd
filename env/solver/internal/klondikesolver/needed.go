package klondikesolver

// keepNeeded drops the moves that can wait. It applies where runs may be split
// and no card returns from the foundations.
//
// Call a move a goal if it turns a card or changes which stock cards can be
// reached. Every other move can be put off until a goal depends on it: for the
// card before it on a foundation, or for a parent to spare. So the search needs
// only the moves from which such a chain leads to a goal. With reserve, any
// stock card can be had at any time, and taking one is no goal.
func (s *search) keepNeeded(p *position, c *choices, stock set, reserve bool) {
	heads := p.heads()
	bottoms := heads & s.bottoms
	goals, spare := heads&^bottoms|stock, set(0)
	if reserve {
		goals, spare = goals&^stock, stock
	}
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
	c.straight &^= (p.home | spare) &^ helpers
	c.home &^= spare &^ ((p.home | spare).unbroken() & p.up).andLower()
}
