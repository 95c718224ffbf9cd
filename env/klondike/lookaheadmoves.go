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
	places uint64
	// spaces has a bit for each empty pile.
	spaces uint32
}

// movable says which cards have a legal action in a position.
type movable struct{ toHome, toPile uint64 }

// lookaheadMover holds what all positions of a lookahead share.
type lookaheadMover struct {
	// order holds each place's card as a set, by the slot of its bit. Places count from the talon's end.
	order [64]uint64
	// inTalon is by the slot of a card's set.
	inTalon [64]talonCard
	// hidesCards has all bits set for a pile that has face-down cards.
	hidesCards [Piles + 1]uint64

	talon  uint64
	places uint64
	mode   mode
	// Each of these has all bits set if its rule holds, and none if not.
	drawsThrees, drawsAny, splitsRuns uint64
}

// talonCard has the bit of a card's place, the places before it, and the cards that follow it.
type talonCard struct{ place, before, later, parents uint64 }

// slotOf gives each single bit its own number below 64, by a de Bruijn sequence. Some processors
// multiply much sooner than they scan. No bit has the slot of the lowest.
func slotOf(bit uint64) uint64 { return bit * 0x03f79d71b4cb0a89 >> 58 }

// allIf returns a set of every card, or of none.
func allIf(condition bool) uint64 {
	if condition {
		return cardset.All
	}
	return 0
}

// allIfAny returns a word of ones unless a set is empty. The compiler would branch, and often guess wrong.
func allIfAny(cards uint64) uint64 { return uint64(-int64(cards) >> 63) }

// prepare readies f for the positions that follow from b.
func (f *lookaheadMover) prepare(b *board) {
	var later uint64
	place := uint64(2)
	for i := b.size - b.unseen; i > 0; i-- {
		card := cardset.Of(b.stock[i-1])
		f.order[slotOf(place)], f.inTalon[slotOf(card)] = card, talonCard{place, -place << 1, later, parentsOf[b.stock[i-1]&63]}
		later, place = later|card, place<<1
	}
	for pile, count := range b.down {
		f.hidesCards[pile] = allIf(count > 0)
	}
	f.talon, f.places, f.mode = b.talon, place-2, b.mode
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
		places ^= f.inTalon[slotOf(taken)].place
	}
	f.setPlaces(p, places)
	p.spaces = 0
	for piles := b.pilesWanting(kingClass); piles != 0; piles &= piles - 1 {
		p.spaces |= 1 << lowestPile(piles)
	}
}

// lastOf returns the last of the cards at some places, or none.
func (f *lookaheadMover) lastOf(places uint64) uint64 { return f.order[slotOf(places&-places)] }

// byThreesAfter returns what drawing threes brings up once a talon card, which later follow, has been taken.
func (p *lookaheadNode) byThreesAfter(taken, later uint64) uint64 {
	// Each later card moves up a place, so those in step with the taken card come up in this pass.
	t := &p.thirds
	inStep := t[1]&allIfAny(t[1]&taken) | t[2]&allIfAny(t[2]&taken)
	return (t[0]|inStep)&later | t[2]&^later
}

// setPlaces sets the places that are still in the talon.
func (f *lookaheadMover) setPlaces(p *lookaheadNode, places uint64) {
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

// leftmostPile returns the first pile that holds one of some cards. Of two twins
// a lookahead tries only that one, as they serve alike.
func (p *lookaheadNode) leftmostPile(cards uint64) uint8 {
	return min(pileHolding(&p.up, cardset.Lowest(cards)), pileHolding(&p.up, cardset.Highest(cards)))
}

// playFromTable moves a card that is not in the talon, with any on top of it, to its foundation or to a pile.
func (f *lookaheadMover) playFromTable(p *lookaheadNode, card uint8, toHome bool) {
	run, tops, spaces := cardset.Of(card), p.tops, p.spaces
	if p.home&run != 0 {
		p.home ^= run
	} else {
		run = f.takeFromPile(p, card, !toHome && !f.mode.has(atomic))
	}
	if toHome {
		p.home |= run
		return
	}
	p.putOnPile(run, parentsOf[card&63]&tops, spaces)
}

// putOnPile lays a run on the leftmost of some tops or, with none, of some spaces.
func (p *lookaheadNode) putOnPile(run, tops uint64, spaces uint32) {
	to := uint8(bits.TrailingZeros32(spaces))
	if tops == 0 {
		p.spaces &^= 1 << (to & 7)
		p.bases |= run & cardset.Kings
	} else {
		to = p.leftmostPile(tops)
	}
	p.tops = p.tops&^p.up[to&7] | cardset.LowestOnly(run)
	p.up[to&7] |= run
	p.faceUp |= run
}

// playFromTalon sets p to what follows from another position when a talon card is played, given what
// is then in reach.
func (f *lookaheadMover) playFromTalon(p, from *lookaheadNode, taken uint64, toHome bool, reach uint64) {
	card := &f.inTalon[slotOf(taken)]
	later, stays, t := card.later, ^(card.later | taken), &from.thirds
	*p = *from
	p.thirds[0], p.thirds[1], p.thirds[2] = t[0]&stays|t[1]&later, t[1]&stays|t[2]&later, t[2]&stays|t[0]&later
	p.talon, p.reach = from.talon^taken, reach
	f.setPlaces(p, from.places^card.place)
	if toHome {
		p.home |= taken
		return
	}
	p.putOnPile(taken, card.parents&p.tops, p.spaces)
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

// idleInTalon returns the talon cards whose move to a pile opens nothing new, if
// every card is in reach and there is so no need to shift the stock.
func (p *lookaheadNode) idleInTalon() uint64 {
	targets := cardset.Parents(p.faceUp & (p.bases | cardset.Children(cardset.NextHome(p.home)&p.faceUp)))
	targets |= cardset.Parents(targets & p.talon)
	return p.talon &^ (targets | cardset.Parents(targets&p.talon))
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
