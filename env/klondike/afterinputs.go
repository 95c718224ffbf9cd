package klondike

import (
	"encoding/binary"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
	"github.com/patience-rl/patience/env/klondike/lines"
)

// These are the inputs of an afterstate with limited passes. No row is special to a suit.

const (
	stageFact    = "the pass, the cards left in the stock, and whether a card is to be turned"
	faceDownFact = "the face-down cards, in all and in the pile that is to be turned"
	spacesFact   = "the piles that are empty or could be, and the kings that may want one"
)

func relationFacts(more ...string) []string {
	return slices.Concat(lines.RelativeFacts, []string{
		"its rank, and how far the game has come",
		"the lower cards of its suit that are unseen, and that lie below and above it in the waste",
		"how far it is from home, the higher cards of its suit above it, and the lower ones that are covered",
		"the ranks between it and a card that a run down to it could be built on, and how many of them are blocked or unseen",
	}, more)
}

var passesInputs = env.InputSet{Name: "klondike-passes-v1", Rows: passesRows, Items: packSize + 1, Groups: []env.ItemGroup{
	{Name: "unseen cards", FirstRow: unseenGroup, Facts: relationFacts(stageFact, faceDownFact, spacesFact)},
	{Name: "face-up cards", FirstRow: pileGroup, Facts: relationFacts(
		stageFact, "its pile's face-down cards, and the face-up ones above and below it", "the state of its pile's top", "the state of its pile's base",
	)},
	{Name: "known cards of the waste and stock", FirstRow: talonGroup, Facts: relationFacts(
		"its place from either end", "the state of the next card", "the state of the previous card",
		"the kings above it, the lower ranks below it, and the others above it",
		"the pass, and its place in a draw of this one and of the next", "the pass, and the playable cards before it",
	)},
	{Name: "the position", FirstRow: positionGroup, Facts: []string{
		stageFact, faceDownFact, spacesFact, "the known cards of the waste and stock",
		"the piles with face-down cards, and those that could be turned",
		"the waste's cards that could be played, and the unseen ones that could",
		"the cards that are home", "those that can go there at once, if the reward is cards; if not, whether the game is surely lost",
	}},
}}

// A card's state is one of these kinds, plus 3 if it could go on a pile later or
// 6 if now, plus 1 if it is due home later or 2 if now.
const (
	isAtHome, isNoCard = 0, 1

	isUnknown = 9 * iota
	// Each of the next three is followed by its kinds for a card that could be freed, and for a free one.
	isInRun
	_
	_
	isBareBase
	_
	_
	isCoveringBase
	_
	_
	isWasteTop
	isNearWasteTop
	isDeepInWaste
	// These four are for cards that may yet be drawn.
	comesUpInThisPass
	comesUpInNextPass
	liesUnderOneThatComesUp
	isOutOfStep
	// The last two say how one card of the last pass's waste lies to another.
	liesAbove
	liesBelow
	stateCount
)

// The first row of each fact that all cards have, within their group.
const (
	selfRow      = 0
	twinRow      = selfRow + stateCount
	parentRow    = twinRow + stateCount
	childRow     = parentRow + stateCount
	previousRow  = childRow + stateCount
	nextRow      = previousRow + stateCount
	rankRow      = nextRow + stateCount
	lowerRow     = rankRow + 13*roughStages
	gapRow       = lowerRow + 7*4*4
	chainRow     = gapRow + 14*4*4
	relationRows = chainRow + 7*3*5*2

	roughStages                         = 7 + 2*3
	stageRows, faceDownRows, spacesRows = 3 * (stockSize + 1) * 2, (faceDown + 1) * 7, 5 * 3 * 5

	relationCount                      = 12
	unseenFacts, pileFacts, talonFacts = relationCount + 3, relationCount + 4, relationCount + 6
)

// The first row of each group, and of its other facts.
const (
	unseenGroup = 0
	unseenStage = unseenGroup + relationRows

	pileGroup = unseenStage + stageRows + faceDownRows + spacesRows
	pileStage = pileGroup + relationRows
	pilePlace = pileStage + stageRows
	pileTop   = pilePlace + 7*6*4
	pileBase  = pileTop + isWasteTop

	talonGroup    = pileBase + isWasteTop
	talonPlace    = talonGroup + relationRows
	talonNext     = talonPlace + 2*stockSize*8
	talonPrevious = talonNext + liesAbove
	talonOrder    = talonPrevious + liesAbove
	talonStep     = talonOrder + 4*8*8
	talonShift    = talonStep + 3*3*8*2

	positionGroup = talonShift + 3*3*4*4
	talonSizeRow  = positionGroup + stageRows + faceDownRows + spacesRows
	turnableRow   = talonSizeRow + stockSize + 1
	playableRow   = turnableRow + 7*7
	homeRow       = playableRow + 4*16
	certainRow    = homeRow + packSize + 1
	passesRows    = certainRow + packSize + 1
)

// ancestors has the cards that a run down to each card could be built from.
var ancestors = func() (table [64]uint64) {
	for card := firstKing - 1; card >= 0; card-- {
		parents := cardset.Parents(cardset.Of(uint8(card)))
		table[card] = parents | table[cardset.Lowest(parents)]
	}
	return table
}()

// endDescriber holds what the facts of all cards are made from.
type endDescriber struct {
	*lineEnd
	outlook
	// state has each card's, after a rank of padding.
	state  [64]uint8
	chains [64]uint16
	// mayShow has the unseen cards and their twins, and anchors the face-up ones that could be built on.
	unseenSet, mayShow, covered, anchors, goingHome uint64
	// pass is 0 in the last, 2 while the stock has unseen cards, and otherwise 1.
	pass, roughStage uint16
}

func upTo(set uint64, most int) uint16 { return uint16(min(cardset.Count(set), most)) }

// Inputs implements env.Afterstate.
func (e *lineEnd) Inputs(dst env.Inputs) {
	if e.mode.has(freeStock) {
		p := e.Lines()
		p.Inputs(dst)
		return
	}
	d := endDescriber{lineEnd: e, unseenSet: e.unseenCards(), goingHome: e.home}
	d.find(&e.board, e.waste)
	d.mayShow = withTwins(d.unseenSet)
	d.covered, d.anchors = e.faceUp&^d.now.free, e.faceUp&d.later.free
	certain := uint16(0)
	if e.forCards {
		d.goingHome = e.cashable()
		certain = uint16(cardset.Count(d.goingHome &^ e.home))
	} else if e.isDead() {
		certain = 1
	}
	stock := uint16(e.size - e.waste)
	d.roughStage = (stock + 3) / 4
	if e.redeals > 0 {
		d.pass = 1 + uint16(inputs.Flag(e.unseen > 0))
		d.roughStage = 4 + 3*d.pass + stock/9
	}
	d.findStates()
	d.findChains()

	bare, spaces := e.bases&^e.covering, cardset.Count(e.pilesWanting(kingClass))
	context := [...]uint16{
		(d.pass*(stockSize+1)+stock)*2 + uint16(inputs.Flag(e.turning < Piles)),
		stageRows + uint16(e.faceDownCount())*7 + uint16(e.down[e.turning&7]),
		stageRows + faceDownRows + (uint16(min(spaces, 4))*3+upTo(d.moved&bare, 2))*5 + upTo(cardset.Kings&^(e.home|bare), 4),
	}
	dst[0], dst[1] = d.describeUnseen(dst[0], &context), d.describePiles(dst[1], context[0])
	dst[2] = d.describeTalon(dst[2])
	dst[3] = append(dst[3][:0],
		positionGroup+context[0], positionGroup+context[1], positionGroup+context[2],
		talonSizeRow+uint16(e.size-e.unseen),
		turnableRow+upTo(e.covering, 6)*7+upTo(e.covering&d.moved, 6),
		playableRow+uint16(min(e.waste-d.waste, 3))*16+upTo(d.unseenSet&(d.later.fits|d.later.due), 15),
		homeRow+uint16(e.Placed()), certainRow+certain,
	)
}

func (d *endDescriber) findStates() {
	bare := d.bases &^ d.covering
	mayFit := d.unseenSet | d.talon | d.covering | bare&^cardset.Kings
	laterFree, laterFits, nowFits := d.faceUp&d.later.free, d.later.fits&mayFit, d.now.fits&mayFit
	for first := uint(0); first < 56; first += 8 {
		bytesOf := func(set uint64) uint64 { return cardset.Spread(set >> first) }
		word := bytesOf(d.unseenSet)*isUnknown + bytesOf(d.faceUp)*isInRun + (bytesOf(d.bases)+bytesOf(d.covering))*(isBareBase-isInRun) +
			(bytesOf(laterFree)+bytesOf(d.now.free))*9 + (bytesOf(laterFits)+bytesOf(nowFits))*3 + bytesOf(d.later.due) + bytesOf(d.now.due)
		binary.LittleEndian.PutUint64(d.state[oneRank+first:], word)
	}
	binary.LittleEndian.PutUint32(d.state[:], isNoCard*0x01010101)
	binary.LittleEndian.PutUint32(d.state[oneRank+packSize:], isNoCard*0x01010101)
	above := uint8(isOutOfStep)
	for place := int(d.size-d.unseen) - 1; place >= 0; place-- {
		above = d.talonKind(place, above)
		d.state[(d.stock[place]+oneRank)&63] += above
	}
}

// talonKind is given the kind of the card that is drawn after this one.
func (d *endDescriber) talonKind(place int, above uint8) uint8 {
	depth := int(d.board.waste) - 1 - place
	drawsOne := !d.mode.has(drawThree)
	switch {
	case depth == 0:
		return isWasteTop
	case depth > 2 && d.redeals == 0:
		return isDeepInWaste
	case depth > 0 && d.redeals == 0:
		return isNearWasteTop
	case depth < 0 && (drawsOne || depth%3 == 0 || place == int(d.size)-1):
		return comesUpInThisPass
	case d.redeals > 0 && (drawsOne || place%3 == 2):
		return comesUpInNextPass
	case above < liesUnderOneThatComesUp:
		return liesUnderOneThatComesUp
	}
	return isOutOfStep
}

func (d *endDescriber) stateOf(card uint8) uint16 { return uint16(d.state[(card+oneRank)&63]) }

// relate sets the facts that every card has, given the talon's cards above and below it, and its chain.
func (d *endDescriber) relate(dst []uint16, group uint16, card uint8, above, below uint64, chain uint16) {
	const twin = 3 // the suits' numbers differ in these bits; the other colour's in one of them
	rows, at := (*[relationCount]uint16)(dst), (card+oneRank)&63
	higher, lower := (at+oneRank)&63, card&63
	rows[0] = group + selfRow + uint16(d.state[at])
	rows[1] = group + twinRow + uint16(d.state[at^twin])
	rows[2] = group + parentRow + uint16(d.state[higher^1])
	rows[3] = group + parentRow + uint16(d.state[higher^2])
	rows[4] = group + childRow + uint16(d.state[lower^1])
	rows[5] = group + childRow + uint16(d.state[lower^2])
	rows[6] = group + previousRow + uint16(d.state[lower])
	rows[7] = group + nextRow + uint16(d.state[higher])
	rows[8] = group + rankRow + uint16(card/oneRank)*roughStages + d.roughStage

	before := cardset.SuitOf(card) & cardset.Below(card)
	toGoHome := (before | cardset.Of(card)) &^ d.goingHome
	rows[9] = group + lowerRow + upTo(before&d.unseenSet, 6)*16 + upTo(before&below, 3)*4 + upTo(before&above, 3)
	rows[10] = group + gapRow + upTo(toGoHome, ranks)*16 + upTo(cardset.SuitOf(card)&^before&above, 3)*4 + upTo(before&d.covered, 3)
	rows[11] = group + chainRow + chain
}

// chain describes the ranks between a card and its nearest anchor, given the cards with a twin or themselves at hand to build on.
func (d *endDescriber) chain(card uint8, atHand uint64) uint16 {
	anchor := cardset.Lowest(ancestors[card&63] & d.anchors)
	between := ancestors[card&63] & (1<<(anchor&^3) - 1)
	missing := between &^ atHand
	// Each rank has two cards.
	return ((upTo(between, 12)/2*3+upTo(missing&^d.mayShow, 4)/2)*5+upTo(missing, 8)/2)*2 + uint16(anchor/64)
}

// findChains gives each card's chain with the whole talon at hand. Twins have the same.
func (d *endDescriber) findChains() {
	atHand := withTwins(d.talon | d.faceUp)
	for club := uint8(0); club < packSize; club += oneRank {
		black, red := d.chain(club, atHand), d.chain(club+1, atHand)
		*(*[4]uint16)(d.chains[club:]) = [4]uint16{black, red, red, black}
	}
}

func withTwins(set uint64) uint64 { return set | cardset.Twins(set) }

func (d *endDescriber) describeUnseen(dst []uint16, context *[3]uint16) []uint16 {
	dst = dst[:cardset.Count(d.unseenSet)*unseenFacts]
	for rest, cards := dst, d.unseenSet; cards != 0; rest, cards = rest[unseenFacts:], cards&(cards-1) {
		rows := (*[unseenFacts]uint16)(rest)
		card := cardset.Lowest(cards)
		d.relate(rest, unseenGroup, card, d.talon, 0, d.chains[card&63])
		rows[12], rows[13], rows[14] = unseenStage+context[0], unseenStage+context[1], unseenStage+context[2]
	}
	return dst
}

func (d *endDescriber) describePiles(dst []uint16, stage uint16) []uint16 {
	dst = dst[:cardset.Count(d.faceUp)*pileFacts]
	rest := dst
	for pile, run := range d.up[:Piles] {
		top, base := d.stateOf(cardset.Lowest(run)), d.stateOf(cardset.Highest(run))
		for above, cards := uint16(0), run; cards != 0; above, cards = above+1, cards&(cards-1) {
			rows := (*[pileFacts]uint16)(rest)
			card := cardset.Lowest(cards)
			d.relate(rest, pileGroup, card, d.talon, 0, d.chains[card&63])
			rows[12], rows[14], rows[15] = pileStage+stage, pileTop+top, pileBase+base
			rows[13] = pilePlace + (uint16(d.down[pile])*6+min(above, 5))*4 + upTo(cards, 4) - 1
			rest = rest[pileFacts:]
		}
	}
	return dst
}

// describeTalon changes the states of the last pass's waste, as each card's facts need them.
func (d *endDescriber) describeTalon(dst []uint16) []uint16 {
	cards, waste := d.stock[:d.size-d.unseen], int(d.board.waste)
	dst = dst[:len(cards)*talonFacts]
	var states [stockSize + 2]uint16 // from the place before the first
	for place, card := range cards {
		states[place+1] = d.stateOf(card)
	}
	buried := waste * inputs.Flag(d.redeals == 0)
	setKind := func(place int, kind uint8) { d.state[(cards[place]+oneRank)&63] = kind + uint8(states[place+1]%9) }
	for place := range buried {
		setKind(place, liesAbove)
	}
	above, below, playable := d.talon, uint64(0), d.later.fits|d.later.due
	var comingUp uint64
	for place, card := range cards {
		above &^= cardset.Of(card)
		own, rows := states[place+1], (*[talonFacts]uint16)(dst[place*talonFacts:])
		d.state[(card+oneRank)&63] = uint8(own)
		if place < buried {
			d.relate(rows[:], talonGroup, card, above, below, d.chain(card, withTwins(above|d.faceUp)))
			setKind(place, liesBelow)
			rows[12] = talonPlace + uint16((waste-1-place)*8+min(place, 7))
		} else {
			d.relate(rows[:], talonGroup, card, above, below, d.chains[card&63])
			rows[12] = talonPlace + uint16((stockSize+place)*8+min(len(cards)-1-place, 7))
		}
		rows[13], rows[14] = talonNext+states[place+2], talonPrevious+states[place]
		lowerRanks := cardset.Below(card &^ 3)
		rows[15] = talonOrder + upTo(above&cardset.Kings, 3)*64 + upTo(below&lowerRanks, 7)*8 + upTo(above&^lowerRanks, 7)
		rows[16], rows[17] = talonStep, talonShift
		if d.mode.has(drawThree) {
			third := d.pass*3 + uint16(place%3)
			rows[16] += (third*8+stepOf(place, waste))*2 + uint16(inputs.Flag(place == len(cards)-1))
			rows[17] += third*16 + upTo(comingUp&playable, 3)*4 + upTo(below&playable, 3)
		}
		if kind := own - own%9; kind == isWasteTop || kind == comesUpInThisPass || kind == comesUpInNextPass && d.pass == 2 {
			comingUp |= cardset.Of(card)
		}
		below |= cardset.Of(card)
	}
	return dst
}

// stepOf is a card's depth in the waste, up to 4, or 5 plus its place in a draw that is to come.
func stepOf(place, waste int) uint16 {
	if place < waste {
		return uint16(min(waste-1-place, 4))
	}
	return uint16(5 + (place-waste)%3)
}
