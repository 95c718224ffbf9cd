package lines

import (
	"encoding/binary"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

const (
	cardRows  = 10
	talonRows = cardRows + 5
)

// RelativeFacts describes the first facts of a card: its own state, and those of its seven relatives.
var RelativeFacts = []string{
	"its state: where it is, and how soon it could go on a pile, or home",
	"its twin's state", "its first parent's state", "its second parent's state",
	"its first child's state", "its second child's state", "the state of the previous card in its suit", "the state of the next card in its suit",
}

func cardFacts(last ...string) []string {
	return slices.Concat(RelativeFacts, []string{"its rank, and the number of unseen cards in sixes"}, last)
}

// InputSet has an item for each card that is not home. No row is special to a suit.
var InputSet = env.InputSet{Name: "klondike-lines-v1", Rows: welcomeRow + 22, Items: packSize + 1, Groups: []env.ItemGroup{
	{Name: "unseen cards", Facts: cardFacts("how soon it could move, and the face-down cards of the pile that is to be turned")},
	{Name: "face-up cards", FirstRow: rowsInGroup, Facts: cardFacts("how soon it could move, and the face-down cards right under it")},
	{Name: "cards of the stock and waste", FirstRow: 2 * rowsInGroup, Facts: cardFacts(
		"how soon it could move, its place in a draw of three, and whether it is in reach",
		"the state of the card that is drawn before it", "the next card's state", "the state of the card after that",
		"its place from the first, and from the last", "the playable cards before it and after it",
	)},
	{Name: "the position", FirstRow: faceDownRow, Facts: []string{
		"the face-down cards, in all and in the pile that is to be turned", "the empty piles, and the kings that may want one",
		"the cards of the stock and waste", "the cards that are home",
		"the piles that could be turned now, and later", "the piles with face-down cards, and those that any stock card would let turn",
		"the stock's cards that are playable, and that stay out of reach", "the unseen cards that could be played",
	}},
}}

// A card's state is a kind, plus 4 times the level at which it fits a pile, plus
// the level at which it is due home. The levels are: never, if the whole talon
// were in reach, later, and now. The kinds are:
//
//	0, 16, 32   in the talon, and in reach never, later or now
//	48          home
//	52, 56      within a run, covered or free; these have no level for a pile
//	60          no card: past an ace or a king
//	64          unseen
//	80          a base that lies on nothing
//	96, 112     a base that lies on a face-down card, covered or free
const (
	atHome = 48
	noCard = 60
	states = 128
)

// The first row of each input, within a group of cards.
const (
	selfRow     = 0
	twinRow     = selfRow + states
	parentRow   = twinRow + states
	childRow    = parentRow + states
	belowRow    = childRow + states
	aboveRow    = belowRow + states
	rankRow     = aboveRow + states
	roundRow    = rankRow + 13*4
	rowsInGroup = roundRow + 8*7
)

// The first row of each other input.
const (
	previousRow  = 3 * rowsInGroup
	nextRow      = previousRow + atHome + 1
	nextButOne   = nextRow + atHome + 1
	placeRow     = nextButOne + atHome + 1
	playableRow  = placeRow + stockSize*4
	faceDownRow  = playableRow + 4*4*3
	spacesRow    = faceDownRow + 22*7
	talonSizeRow = spacesRow + 8*5
	homeRow      = talonSizeRow + stockSize + 1
	turnableRow  = homeRow + 53
	coveringRow  = turnableRow + 7*7
	stuckRow     = coveringRow + 7*7
	welcomeRow   = stuckRow + 6*13
)

// byCard has a byte for each card, after a rank of padding.
type byCard [64]uint8

// set gives each card the number whose binary digits say which of the sets it is in.
func (b *byCard) set(digits *[7]uint64) {
	for first := uint(0); first < 56; first += 8 {
		word := cardset.Spread(digits[0]>>first) | cardset.Spread(digits[1]>>first)<<1 | cardset.Spread(digits[2]>>first)<<2 |
			cardset.Spread(digits[3]>>first)<<3 | cardset.Spread(digits[4]>>first)<<4 | cardset.Spread(digits[5]>>first)<<5 |
			cardset.Spread(digits[6]>>first)<<6
		binary.LittleEndian.PutUint64(b[oneRank+first:], word)
	}
}

// outlook is relaxed play at three of its stages.
type outlook struct {
	now, later, wholeTalon relaxed
	// rounds has three binary digits of the round in which each card can first move: at most 5
	// as the talon opens, 6 with all of it in reach, or 7.
	rounds [7]uint64
}

func (o *outlook) find(p *Position) {
	var place byCard
	var later [stockSize + 1]uint64
	var thirds [3]uint64
	for i := cardset.Count(p.Talon) - 1; i >= 0; i-- {
		place[p.Order[i]&63] = uint8(i)
		later[i] = later[i+1] | cardset.Of(p.Order[i])
		thirds[i%3] |= cardset.Of(p.Order[i])
	}
	r, unseen := p.relax(cardset.Count(p.Bases)+1, p.Reach), p.FaceDown()
	var taken, shifted, movable uint64
	for round, isGrowing := uint8(0), true; isGrowing; round++ {
		isGrowing = r.round()
		if round == 0 {
			o.now = r
		}
		fresh := (r.moved | unseen&(r.fits|r.due)) &^ movable
		movable |= fresh
		o.noteRound(fresh, min(round, 5))
		for cards := r.moved & p.Talon &^ taken; cards != 0 && r.reach != p.Talon; cards &= cards - 1 {
			// Taking a card bares the one before it, and shifts those after it. Two shifts bring up any card.
			i := place[cardset.Lowest(cards)&63]
			after := later[i+1]
			r.reach |= cardset.Of(p.Order[max(i, 1)-1]) | after&(thirds[0]|thirds[i%3]|shifted)
			shifted |= after
			isGrowing = true
		}
		taken = r.moved
	}
	o.later = r
	for isGrowing := r.reach != p.Talon; isGrowing; isGrowing = r.round() {
		r.reach = p.Talon
	}
	o.wholeTalon = r
	fresh := (r.moved | unseen&(r.fits|r.due)) &^ movable
	o.noteRound(fresh, 6)
	o.noteRound(^(movable | fresh), 7)
}

func (o *outlook) noteRound(cards uint64, round uint8) {
	o.rounds[0] |= cards & cardset.AllIfIn(uint64(round), 0)
	o.rounds[1] |= cards & cardset.AllIfIn(uint64(round), 1)
	o.rounds[2] |= cards & cardset.AllIfIn(uint64(round), 2)
}

// states sets each card's state.
func (o *outlook) states(dst *byCard, p *Position) {
	now, later, whole := &o.now, &o.later, &o.wholeTalon
	run, open := p.Up&^p.Bases, free(p.Up, p.Bases)
	mayFit := ^(run | p.Home | p.Bases&^p.Covering&cardset.Kings)
	dst.set(&[7]uint64{
		(now.due | whole.due&^later.due) &^ p.Home,
		later.due &^ p.Home,
		(now.fits|whole.fits&^later.fits)&mayFit | run&^open,
		later.fits&mayFit | run&open,
		p.Talon&later.reach&^p.Reach | p.Home | run | p.Bases&^p.Covering | p.Covering&open,
		p.Reach | p.Home | run | p.Covering,
		p.FaceDown() | p.Bases,
	})
	binary.LittleEndian.PutUint32(dst[:], noCard*0x01010101)
	binary.LittleEndian.PutUint32(dst[oneRank+52:], noCard*0x01010101)
}

// describer holds what the rows of all cards are made from.
type describer struct {
	state, round byCard
	stage        uint16
}

// card sets the rows that every card has. The detail, below 7, depends on the group.
func (d *describer) card(dst []uint16, group uint16, card, detail uint8) {
	rows := (*[cardRows]uint16)(dst)
	const twin = 3 // the suits' numbers differ in these bits; the other colour's in one of them
	first, at := group*rowsInGroup, (card+oneRank)&63
	above, below := (at+oneRank)&63, card&63
	rows[0] = first + selfRow + uint16(d.state[at])
	rows[1] = first + twinRow + uint16(d.state[at^twin])
	rows[2] = first + parentRow + uint16(d.state[above^1])
	rows[3] = first + parentRow + uint16(d.state[above^2])
	rows[4] = first + childRow + uint16(d.state[below^1])
	rows[5] = first + childRow + uint16(d.state[below^2])
	rows[6] = first + belowRow + uint16(d.state[below])
	rows[7] = first + aboveRow + uint16(d.state[above])
	rows[8] = first + rankRow + uint16(card&^3) + d.stage
	rows[9] = first + roundRow + uint16(detail*8+d.round[at])
}

// Inputs implements env.Afterstate.
func (p *Position) Inputs(dst env.Inputs) {
	var o outlook
	o.find(p)
	unseen, uncovered := p.FaceDown(), p.Down[p.uncovered()]
	d := describer{stage: uint16(cardset.Count(unseen) / 6)}
	o.states(&d.state, p)
	d.round.set(&o.rounds)
	dst[0], dst[1], dst[2] = dst[0][:cardset.Count(unseen)*cardRows], dst[1][:cardset.Count(p.Up)*cardRows], dst[2][:cardset.Count(p.Talon)*talonRows]

	for i, cards := 0, unseen; cards != 0; i, cards = i+1, cards&(cards-1) {
		d.card(dst[0][i*cardRows:], 0, cardset.Lowest(cards), uncovered)
	}
	var down byCard
	for pile, card := range p.Cover {
		down[card&63] |= p.Down[pile] & uint8(cardset.AllIfIn(p.Covering, card))
	}
	for i, cards := 0, p.Up; cards != 0; i, cards = i+1, cards&(cards-1) {
		card := cardset.Lowest(cards)
		d.card(dst[1][i*cardRows:], 1, card, down[card&63])
	}
	d.talon(dst[2], p, o.now.moved&p.Talon)

	count := func(set uint64) uint16 { return uint16(cardset.Count(set)) }
	dst[3] = append(dst[3][:0],
		faceDownRow+count(unseen)*7+uint16(uncovered),
		spacesRow+(piles-1-count(p.Bases))*5+count((unseen|p.Covering)&cardset.Kings),
		talonSizeRow+count(p.Talon),
		homeRow+count(p.Home),
		turnableRow+count(o.now.moved&p.Covering)*7+count(o.later.moved&p.Covering),
		coveringRow+count(p.Covering)*7+count(o.wholeTalon.moved&p.Covering),
		stuckRow+min(count(o.now.moved&p.Talon), 5)*13+min(count(p.Talon&^o.later.reach), 12),
		welcomeRow+count(unseen&(o.later.fits|o.later.due)),
	)
}

// talon adds to each card's rows its neighbours, its place, and the playable cards on either side.
func (d *describer) talon(dst []uint16, p *Position, playable uint64) {
	size := cardset.Count(p.Talon)
	var state [stockSize + 3]uint16 // from the place before the first
	for i, card := range p.Order[:size] {
		state[i+1] = uint16(d.state[(card+oneRank)&63])
	}
	state[0], state[size+1], state[size+2] = atHome, atHome, atHome
	before, after := 0, cardset.Count(playable)
	for i, card := range p.Order[:size] {
		rows, third := (*[talonRows]uint16)(dst[i*talonRows:]), i%3
		if p.DrawsOne {
			// The order makes no difference.
			d.card(rows[:], 2, card, 6)
			*(*[5]uint16)(rows[cardRows:]) = [5]uint16{previousRow + atHome, nextRow + atHome, nextButOne + atHome, placeRow, playableRow}
			continue
		}
		isPlayable := int(cardset.Bit(playable, card))
		after -= isPlayable
		d.card(rows[:], 2, card, uint8(third)*2+uint8(cardset.Bit(p.Reach, card)))
		rows[cardRows] = previousRow + state[i]
		rows[cardRows+1] = nextRow + state[i+2]
		rows[cardRows+2] = nextButOne + state[i+3]
		rows[cardRows+3] = uint16(placeRow + i*4 + min(size-1-i, 3))
		rows[cardRows+4] = uint16(playableRow + (min(before, 3)*4+min(after, 3))*3 + third)
		before += isPlayable
	}
}
