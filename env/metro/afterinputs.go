package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// These inputs say how each card stands to the others, and never which station it is, so a network suits any pack.
//
// A card's partners share a line with it, and its cover is the number of tops that it fits, up
// to 3. It threatens the cards that fit no tops but its own, unless they are its partners; with
// no cover, those of its partners that have none either. A rare card fits at most a quarter of those left.

const (
	phaseFact = "the draws left, and the face-down cards above the first known one"
	pileFact  = "the face-down and the known cards of the Playing Pile"
)

var afterstateInputs = env.InputSet{Name: "metro-lines-v1", Rows: afterstateRows, Items: stockSize + Piles + 1, Groups: []env.ItemGroup{
	{Name: "unseen cards", FirstRow: unseenRow, Facts: []string{
		phaseFact, pileFact,
		"its cover, and its unseen partners",
		"its cover, and its unseen partners that fit a top",
		"its cover, and the unseen cards that it threatens",
		"its cover, and its rare partners",
		"its cover, its known partners, and how deep the first of them lies",
	}},
	{Name: "known cards of the Playing Pile, from the top", FirstRow: knownRow, Facts: []string{
		phaseFact, pileFact,
		"its cover, and the known cards above it",
		"its cover, and its unseen partners that fit a top",
		"its cover, and the unseen cards that it threatens",
		"its cover, and its partners' share of the unseen cards",
		"its cover, how far above it a known partner lies, and the face-down cards right above it",
		"its cover, and the known cards above it that are its partners, or that it threatens",
		"the face-down cards above it, and its unseen partners",
		"the face-down cards right below it, its known partners below, and whether the next is one",
	}},
	{Name: "tops of the Stacking Piles", FirstRow: topRow, Facts: []string{
		phaseFact, pileFact,
		"the unseen cards that it takes, and that no other top does",
		"how deep the first known card lies that it takes, and that no other does",
		"the known cards that it takes, and that no other does",
		"the rare cards that no other takes, and the other unseen ones that it takes",
	}},
	{Name: "the position", FirstRow: positionRow, Facts: []string{
		phaseFact, pileFact, "the unseen cards", "the share of them that fit a top", "the share that fit two",
	}},
}}

const (
	unseenFacts, knownFacts, topFacts = 7, 10, 6

	covers  = 4
	buckets = 11
	heights = 7
	phases  = (stockSize/drawSize + 1) * drawSize
	// stageRows is how many rows each group has for phaseFact and pileFact.
	stageRows = phases + buckets*6
)

// The first row of each fact.
const (
	unseenRow         = 0
	unseenPartnersRow = unseenRow + stageRows
	unseenFittingRow  = unseenPartnersRow + covers*buckets
	unseenThreatsRow  = unseenFittingRow + covers*buckets
	unseenRareRow     = unseenThreatsRow + covers*buckets
	unseenKnownRow    = unseenRareRow + covers*buckets

	knownRow        = unseenKnownRow + covers*4*heights
	knownIndexRow   = knownRow + stageRows
	knownFittingRow = knownIndexRow + covers*8
	knownThreatsRow = knownFittingRow + covers*buckets
	knownShareRow   = knownThreatsRow + covers*buckets
	knownNearRow    = knownShareRow + covers*13
	knownAboveRow   = knownNearRow + covers*5*3
	knownBuriedRow  = knownAboveRow + covers*4*4
	knownBelowRow   = knownBuriedRow + buckets*buckets

	topRow       = knownBelowRow + 3*3*3
	topUnseenRow = topRow + stageRows
	topDepthRow  = topUnseenRow + buckets*buckets
	topKnownRow  = topDepthRow + heights*heights
	topRareRow   = topKnownRow + 4*4

	positionRow    = topRareRow + buckets*buckets
	unseenCountRow = positionRow + stageRows
	fitOneRow      = unseenCountRow + stockSize + 1
	fitTwoRow      = fitOneRow + 17
	afterstateRows = fitTwoRow + 17
)

// bucketOf tells small counts apart, and large ones roughly.
var bucketOf = classes(1, 2, 3, 4, 5, 6, 8, 10, 14, 19)

func bucket(set uint64) uint16 { return bucketOf[cardset.Count(set)] }

func countUpTo(set uint64, most int) uint16 { return uint16(min(cardset.Count(set), most)) }

// relations is what the facts of all items are made from.
type relations struct {
	matches             *[64]uint64
	unseen, known, rare uint64
	// takes has the cards that each top takes, and fitOne and fitTwo those that so many do.
	takes          [Piles]uint64
	fitOne, fitTwo uint64
	// tied has, for each set of tops, the cards that fit some of them and no other. For none, it has those that fit none.
	tied [1 << Piles]uint64
	// upper has the first known card, the first two and so on, and last all of them.
	upper [heights - 1]uint64
	// cards lists the known cards from the top, and gaps the face-down cards right above each, and below the last.
	cards, gaps [stockSize + 1]uint8
	count       int
	phase, pile uint16
}

func (r *relations) find(a *lineEnd) {
	left := allCards &^ a.stacked
	r.matches, r.unseen, r.known = &a.game.matches, a.unseen, left&^a.unseen
	var fitSome [1 << Piles]uint64
	for i, top := range a.tops {
		r.takes[i] = r.matches[top&63] & left
		r.fitTwo |= r.fitOne & r.takes[i]
		r.fitOne |= r.takes[i]
		for others := range 1 << i {
			fitSome[others|1<<i] = fitSome[others] | r.takes[i]
		}
	}
	for tops := range r.tied {
		r.tied[tops] = r.fitOne &^ fitSome[len(r.tied)-1-tops]
	}
	r.tied[0] = ^r.fitOne
	quarter := cardset.Count(left) / 4
	for cards := left; cards != 0; cards &= cards - 1 {
		if cardset.Count(r.matches[cardset.Lowest(cards)&63]&left) <= quarter {
			r.rare |= cardset.LowestOnly(cards)
		}
	}
	r.findPile(a)
}

func (r *relations) findPile(a *lineEnd) {
	above := a.playing
	for places := a.known; places != 0; places &^= cardBit(above) {
		place := cardset.Highest(places)
		r.cards[r.count], r.gaps[r.count], above = a.seen[place], min(above-place-1, drawSize), place
		for depth := min(r.count, len(r.upper)-1); depth < len(r.upper); depth++ {
			r.upper[depth] |= cardBit(a.seen[place])
		}
		r.count++
	}
	r.gaps[r.count] = min(above, drawSize)
	r.phase = uint16(a.stock + r.gaps[0] - 1)
	r.pile = phases + bucketOf[int(a.playing)-r.count]*6 + uint16(min(r.count, 5))
}

// height is 0 for a set with no known card, 6 if it has the uppermost, and down to 1 for deeper ones.
func (r *relations) height(set uint64) uint16 {
	if set&r.known == 0 {
		return 0
	}
	u := &r.upper
	return uint16(1 + inputs.Flag(set&u[0] != 0) + inputs.Flag(set&u[1] != 0) + inputs.Flag(set&u[2] != 0) + inputs.Flag(set&u[3] != 0) + inputs.Flag(set&u[4] != 0))
}

var coverOf = [1 << Piles]uint16{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 3}

// stand returns a card's partners, its cover and the cards that it threatens.
func (r *relations) stand(card uint8) (partners uint64, cover uint16, threatened uint64) {
	t := &r.takes
	tops := cardset.Bit(t[0], card) | cardset.Bit(t[1], card)<<1 | cardset.Bit(t[2], card)<<2 | cardset.Bit(t[3], card)<<3
	partners = r.matches[card&63]
	allIfCovered := cardset.AllIfIn(r.fitOne, card)
	return partners, coverOf[tops], r.tied[tops] & (partners ^ allIfCovered) &^ cardBit(card)
}

// Inputs implements env.Afterstate.
func (a *lineEnd) Inputs(dst env.Inputs) {
	var r relations
	r.find(a)
	dst[0], dst[1], dst[2] = r.describeUnseen(dst[0]), r.describeKnown(dst[1]), r.describeTops(dst[2])
	unseen := cardset.Count(r.unseen)
	sixteenths := func(set uint64) uint16 { return uint16((16*cardset.Count(set&r.unseen) + unseen/2) / unseen) }
	dst[3] = append(dst[3][:0], positionRow+r.phase, positionRow+r.pile, unseenCountRow+uint16(unseen), fitOneRow+sixteenths(r.fitOne), fitTwoRow+sixteenths(r.fitTwo))
}

func (r *relations) describeUnseen(dst []uint16) []uint16 {
	dst = dst[:cardset.Count(r.unseen)*unseenFacts]
	for rest, cards := dst, r.unseen; cards != 0; rest, cards = rest[unseenFacts:], cards&(cards-1) {
		partners, cover, threatened := r.stand(cardset.Lowest(cards))
		rows := (*[unseenFacts]uint16)(rest)
		rows[0], rows[1] = unseenRow+r.phase, unseenRow+r.pile
		rows[2] = unseenPartnersRow + cover*buckets + bucket(partners&r.unseen)
		rows[3] = unseenFittingRow + cover*buckets + bucket(partners&r.unseen&r.fitOne)
		rows[4] = unseenThreatsRow + cover*buckets + bucket(threatened&r.unseen)
		rows[5] = unseenRareRow + cover*buckets + bucket(partners&r.rare)
		rows[6] = unseenKnownRow + (cover*4+countUpTo(partners&r.known, 3))*heights + r.height(partners)
	}
	return dst
}

func (r *relations) describeKnown(dst []uint16) []uint16 {
	dst = dst[:r.count*knownFacts]
	var above uint64
	unseen, buried := cardset.Count(r.unseen), 0
	for i, card := range r.cards[:r.count] {
		partners, cover, threatened := r.stand(card)
		buried += int(r.gaps[i])
		var near, gapAbove, next uint16
		for distance := 1; distance <= i && near == 0; distance++ {
			near = uint16(min(distance, 4)) * uint16(cardset.Bit(partners, r.cards[i-distance]))
		}
		if i > 0 {
			gapAbove = uint16(min(r.gaps[i], 2))
		}
		if i+1 < r.count {
			next = 1 + uint16(cardset.Bit(partners, r.cards[i+1]))
		}
		rows := (*[knownFacts]uint16)(dst[i*knownFacts:])
		rows[0], rows[1] = knownRow+r.phase, knownRow+r.pile
		rows[2] = knownIndexRow + cover*8 + uint16(min(i, 7))
		rows[3] = knownFittingRow + cover*buckets + bucket(partners&r.unseen&r.fitOne)
		rows[4] = knownThreatsRow + cover*buckets + bucket(threatened&r.unseen)
		rows[5] = knownShareRow + cover*13 + uint16((12*cardset.Count(partners&r.unseen)+unseen-1)/unseen)
		rows[6] = knownNearRow + (cover*5+near)*3 + gapAbove
		rows[7] = knownAboveRow + (cover*4+countUpTo(partners&above, 3))*4 + countUpTo(threatened&above, 3)
		rows[8] = knownBuriedRow + bucketOf[buried]*buckets + bucket(partners&r.unseen)
		rows[9] = knownBelowRow + (uint16(min(r.gaps[i+1], 2))*3+countUpTo(partners&r.known&^above, 2))*3 + next
		above |= cardBit(card)
	}
	return dst
}

func (r *relations) describeTops(dst []uint16) []uint16 {
	dst = dst[:Piles*topFacts]
	for i, takes := range r.takes {
		only, rows := r.tied[1<<i], (*[topFacts]uint16)(dst[i*topFacts:])
		rows[0], rows[1] = topRow+r.phase, topRow+r.pile
		rows[2] = topUnseenRow + bucket(takes&r.unseen)*buckets + bucket(only&r.unseen)
		rows[3] = topDepthRow + r.height(takes)*heights + r.height(only)
		rows[4] = topKnownRow + countUpTo(takes&r.known, 3)*4 + countUpTo(only&r.known, 3)
		rows[5] = topRareRow + bucket(only&r.rare)*buckets + bucket(takes&r.unseen&^r.rare)
	}
	return dst
}
