package klondike

import (
	"math/bits"

	"github.com/patience-rl/patience/env/internal/cardset"
)

// A lookahead plays on the cards in sight, and leaves any card that it
// uncovers face down. It makes millions of moves a second, so it has a leaner
// form of the board: the talon's order never changes, and is kept only once.

// lookaheadNode is a position that a lookahead has reached.
type lookaheadNode struct {
	up [Piles + 1]uint64

	home, faceUp, tops, bases, covering uint64 // as in board
	talon, reach                        uint64

	// thirds sorts the talon's cards by their place in a group of three.
	thirds [3]uint64
	// always holds the talon cards that stay in reach whichever other is taken.
	always uint64
	// places has a bit for each place in lookaheadMover.order whose card is still in the talon.
	places uint32
	// spaces has a bit for each empty pile.
	spaces uint32
}

// movable says which cards have a legal action in a position.
type movable struct {
	toHome, toPile uint64
	// turning holds the covering cards that one action moves away.
	turning uint64
}

// lookaheadMover holds what all positions of a lookahead share.
type lookaheadMover struct {
	// order holds the talon's cards as sets, from place 1. Place 0 is empty.
	order [stockSize + 8]uint64
	// before and later give the places before a talon card, and the cards that follow it.
	before [64]uint32
	later  [64]uint64
	// hidesCards has all bits set for a pile that has face-down cards.
	hidesCards [Piles + 1]uint64

	talon  uint64
	places uint32
	mode   mode
	// Each of these has all bits set if its rule holds, and none if not.
	drawsThrees, drawsAny, splitsRuns uint64
}

// allIf returns a set of every card, or of none.
func allIf(condition bool) uint64 {
	if condition {
		return cardset.All
	}
	return 0
}

// prepare readies f for the positions that follow from b.
func (f *lookaheadMover) prepare(b *board) {
	var later uint64
	for i := b.size - b.unseen; i > 0; i-- {
		card := b.stock[i-1] & 63
		f.order[i] = cardset.Of(card)
		f.before[card] = 1<<i - 1
		f.later[card] = later
		later |= cardset.Of(card)
	}
	for pile, count := range b.down {
		f.hidesCards[pile] = allIf(count > 0)
	}
	f.talon, f.places, f.mode = b.talon, 1<<(b.size-b.unseen+1)-2, b.mode
	f.drawsThrees = allIf(b.mode.has(freeStock) && b.mode.has(drawThree))
	f.drawsAny = allIf(b.mode.has(freeStock) && !b.mode.has(drawThree))
	f.splitsRuns = allIf(b.mode.has(anyRuns))
}

// load sets p to a board that is one action from the prepared one.
func (f *lookaheadMover) load(p *lookaheadNode, b *board) {
	p.up = b.up
	p.home, p.faceUp, p.tops, p.bases, p.covering = b.home, b.faceUp, b.tops, b.bases, b.covering
	p.talon, p.reach = b.talon, b.reach
	p.thirds = [3]uint64{b.everyThird(0) & b.talon, b.everyThird(1) & b.talon, b.everyThird(2) & b.talon}
	places := f.places
	if taken := f.talon &^ b.talon; taken != 0 {
		places ^= f.placeOf(cardset.Lowest(taken))
	}
	f.setPlaces(p, places)
	p.spaces = 0
	for piles := b.pilesWanting(kingClass); piles != 0; piles &= piles - 1 {
		p.spaces |= 1 << lowestPile(piles)
	}
}

// placeOf returns the bit of a talon card's place.
func (f *lookaheadMover) placeOf(card uint8) uint32 { return f.before[card&63] + 1 }

// lastOf returns the card at the highest of some places, or none.
func (f *lookaheadMover) lastOf(places uint32) uint64 { return f.order[(bits.Len32(places|1)-1)&31] }

// reachAfter returns what will be in reach once a talon card has been taken.
func (f *lookaheadMover) reachAfter(p *lookaheadNode, taken uint64, card uint8) uint64 {
	later := f.later[card&63]
	wasteTop := f.lastOf(p.places & f.before[card&63])
	// Each later card moves up a place, so those in step with the taken card come up in this pass.
	inStep := p.thirds[0]
	if p.thirds[1]&taken != 0 {
		inStep = p.thirds[1]
	}
	if p.thirds[2]&taken != 0 {
		inStep = p.thirds[2]
	}
	byThrees := (inStep|p.thirds[0])&later | p.thirds[2]&^later
	return (wasteTop | byThrees&f.drawsThrees | p.always) &^ taken
}

// setPlaces sets the places that are still in the talon.
func (f *lookaheadMover) setPlaces(p *lookaheadNode, places uint32) {
	p.places = places
	p.always = f.lastOf(places)&f.drawsThrees | p.talon&f.drawsAny
}

// parentsOf gives the two cards that each card can go on.
var parentsOf = func() (table [64]uint64) {
	for card := range uint8(packSize) {
		table[card] = cardset.Parents(cardset.Of(card))
	}
	return table
}()

// leftmost returns the one of two twins that lies further left, or the only
// card of a set. A lookahead tries only that one, as twins serve alike.
func (p *lookaheadNode) leftmost(tops uint64) uint64 {
	if cardset.HasSeveral(tops) {
		for i := range p.up {
			if p.up[i]&tops != 0 {
				return p.up[i] & tops
			}
		}
	}
	return tops
}

// play moves a card, with any on top of it, to its foundation or to a pile.
func (f *lookaheadMover) play(p *lookaheadNode, card uint8, toHome bool) {
	run := cardset.Of(card)
	switch {
	case p.talon&run != 0:
		f.takeFromTalon(p, card)
	case p.home&run != 0:
		p.home ^= run
	default:
		tops, spaces := p.tops, p.spaces
		run = f.takeFromPile(p, card, !toHome && !f.mode.has(atomic))
		if !toHome {
			p.putOnPile(run, parentsOf[card&63]&tops, spaces)
			return
		}
	}
	if toHome {
		p.home |= run
		return
	}
	p.putOnPile(run, parentsOf[card&63]&p.tops, p.spaces)
}

// putOnPile lays a run on the leftmost of some tops or, with none, of some spaces.
func (p *lookaheadNode) putOnPile(run, tops uint64, spaces uint32) {
	var to uint8
	if tops == 0 {
		to = uint8(bits.TrailingZeros32(spaces))
		p.spaces &^= 1 << (to & 7)
		p.bases |= run & cardset.Kings
	} else {
		to = pileHolding(&p.up, cardset.Lowest(p.leftmost(tops)))
	}
	p.tops = p.tops&^p.up[to&7] | cardset.LowestOnly(run)
	p.up[to&7] |= run
	p.faceUp |= run
}

func (f *lookaheadMover) takeFromTalon(p *lookaheadNode, card uint8) {
	taken, later := cardset.Of(card), f.later[card&63]
	p.reach = f.reachAfter(p, taken, card)
	stays, t := ^(later | taken), &p.thirds
	t[0], t[1], t[2] = t[0]&stays|t[1]&later, t[1]&stays|t[2]&later, t[2]&stays|t[0]&later
	p.talon ^= taken
	f.setPlaces(p, p.places^f.placeOf(card))
}

// takeFromPile returns the run that starts with card. With frees, any card under it goes home.
func (f *lookaheadMover) takeFromPile(p *lookaheadNode, card uint8, frees bool) (run uint64) {
	pile := pileHolding(&p.up, card) & 7
	run = p.up[pile] & cardset.UpTo(card)
	rest := p.up[pile] ^ run
	if frees {
		freed := cardset.LowestOnly(rest)
		p.home |= freed
		rest ^= freed
	}
	gone := p.up[pile] ^ rest
	p.up[pile] = rest
	p.faceUp &^= gone
	p.tops = p.tops&^gone | cardset.LowestOnly(rest)
	p.bases &^= gone
	p.covering &^= gone
	if rest|f.hidesCards[pile] == 0 {
		p.spaces |= 1 << pile
	}
	return run
}

// movable is board.findActions for p, but with the given sets in place of its own.
func (f *lookaheadMover) movable(p *lookaheadNode, home, faceUp, tops, reach uint64, spaces uint32) (m movable) {
	next, fitting := cardset.NextHome(home), cardset.Children(tops)
	if spaces != 0 {
		fitting |= cardset.Kings
	}
	m.toHome = next & (tops | reach)
	liftable := p.covering | p.bases&^cardset.Kings
	if f.mode.has(atomic) {
		liftable = faceUp&(f.splitsRuns|cardset.Kings) | tops | p.bases | cardset.HomeTops(home)&allIf(f.mode.has(mayReturn))
	} else if dueHome := next & faceUp &^ tops; dueHome != 0 {
		splitting := cardset.Children(dueHome) & fitting & (faceUp&f.splitsRuns | tops) &^ p.bases
		liftable |= splitting
		m.turning = cardset.Parents(splitting) & next
	}
	m.toPile = fitting & (liftable | reach)
	m.turning = (m.turning | m.toPile | m.toHome) & p.covering
	return m
}

// worthMoving returns the cards whose move to a pile can open something new.
func (f *lookaheadMover) worthMoving(p *lookaheadNode, toPile uint64) uint64 {
	cards := toPile &^ cardset.Aces
	if f.drawsAny != 0 {
		// With every card in reach, there is no need to shift the stock.
		targets := cardset.Parents(p.faceUp & (p.bases | cardset.Children(cardset.NextHome(p.home)&p.faceUp)))
		targets |= cardset.Parents(targets & p.talon)
		cards &^= p.talon &^ (targets | cardset.Parents(targets&p.talon))
	}
	return cards
}

// safeCards returns those of some cards that lose nothing by going home at once:
// both cards that could lie on them are home already, and taking them leaves the
// order in which the talon's cards come up as it is.
func safeCards(cards, home, talon uint64, m mode) uint64 {
	if m.has(drawThree) {
		cards &^= talon
	}
	return cards &^ (cardset.Parents(cardset.All&^home) &^ acesAndTwos)
}

// acesAndTwos go home if they can: no card needs one to lie on.
const acesAndTwos = cardset.Aces | cardset.Aces<<oneRank

// positionKey tells positions apart. It leaves out the arrangement of the
// face-up cards, which rarely matters.
func positionKey(faceUp, home, reach, salt uint64) uint64 {
	key := (faceUp*0x9e3779b97f4a7c15 ^ home*0xbf58476d1ce4e5b9 ^ reach*0x94d049bb133111eb) + salt
	return (key ^ key>>32) * 0xd6e8feb86659fd93
}
