package solver

import (
	"math/bits"

	"github.com/patience-rl/patience/env/klondike"
)

const (
	piles     = 7
	stockSize = 24

	// A position's key holds, from the lowest bit: which of the layout's stock
	// cards are left, the piles' progress, the redeals and the foundations.
	pilesAt   = stockSize
	redealsAt = pilesAt + 17
	homeAt    = redealsAt + 5

	// endless stands for unlimited redeals. Each redeal that is of any use is
	// followed by a stock card, so more than there are cards is as good.
	endless = 31
)

// layout is what never changes during a search: the order of the stock and of
// the face-down cards.
type layout struct {
	locked, stock set
	bottoms       set        // locked cards with nothing under them
	twinAbove     set        // locked cards whose twin lies higher in their pile
	under         [64]set    // the card that a locked card lies on
	depth         [64]int32  // the number of cards under a locked card
	step          [64]uint64 // what a card's leaving its place takes from the key
	order         [stockSize]uint8
	// turns, if not nil, fixes the face-down cards by turn and not by place: see [Judge].
	turns []uint8
}

// position is a table, less its layout. It does not say which face-up card
// lies on which: twins are equally good parents, and if runs may be split a
// card can change between them at will (the idea is lonelybot's). Where runs
// may not, crossed says the rest.
type position struct {
	up   set // face up in a pile
	home set // on the foundations
	// locked cards have not moved since the deal: those face down, and the
	// head of each run. A king at the bottom of a pile is never locked.
	locked set
	stock  set // in the stock or the waste
	// crossed holds the pairs of twins that lie on their crossed parents.
	crossed set
	key     uint64 // without the foundations
	drawn   uint8  // the size of the waste
	// lockedHash stands for the locked cards, where the key does not imply them.
	lockedHash uint32

	// futile is no part of the table. It holds moves that lost from an earlier
	// position, and that nothing since has competed with: they could as well
	// have been made then, so they still lose.
	futile moveSet
}

// heads returns the lowest face-up card of each pile, bottom kings aside.
func (p *position) heads() set { return p.up & p.locked }

// lying returns the cards that lie on a face-up card.
func (p *position) lying() set { return p.up &^ p.locked &^ kings }

func (p *position) emptyPiles() int { return piles - (p.up & (p.locked | kings)).count() }

func (p *position) redeals() uint64 { return p.key >> redealsAt & endless }

// covered returns the cards that another lies on.
func (p *position) covered() set {
	lying := p.lying()
	return (lying &^ p.crossed).straightParents() | (lying & p.crossed).crossedParents()
}

// identity returns all of the position but the size of the waste.
func (p *position) identity() (key uint64, tag uint32) {
	return p.key | heights(p.home)<<homeAt, pairs(p.crossed) ^ p.lockedHash
}

// heights packs the four foundations' heights, in four bits each.
func heights(home set) uint64 {
	h := uint64(home)
	return uint64(bits.OnesCount16(uint16(h)) | bits.OnesCount16(uint16(h>>16))<<4 |
		bits.OnesCount16(uint16(h>>32))<<8 | bits.OnesCount64(h>>48)<<12)
}

// pairs packs a set of twins below the kings into 24 bits, one for each pair.
func pairs(twins set) uint32 { return uint32(twins&0xfff | twins>>4&0xfff000) }

// place returns the number of cards before a card in the waste and the stock.
func (l *layout) place(p *position, card uint8) uint8 {
	return uint8(bits.OnesCount64(p.key & (l.step[card&63] - 1)))
}

// load takes the layout from a table.
func (l *layout) load(t *klondike.Table) {
	l.locked, l.stock, l.bottoms, l.twinAbove = 0, 0, 0, 0
	step := uint64(1) << pilesAt
	for i := range t.Piles {
		pile := &t.Piles[i]
		if len(pile.Up) == 0 {
			continue
		}
		var under, lower set
		for depth := range len(pile.Down) + 1 {
			card := fromGame(uint8(pile.Up[0]))
			if depth < len(pile.Down) {
				card = fromGame(uint8(pile.Down[depth]))
			}
			if depth == 0 {
				l.bottoms |= only(card) &^ kings
			}
			if depth > 0 || !kings.has(card) {
				l.locked |= only(card)
			}
			l.under[card], l.depth[card], l.step[card] = under, int32(depth), step
			l.twinAbove |= lower & only(card).twins()
			under, lower = only(card), lower|only(card)
		}
		step *= uint64(len(pile.Down) + 2)
	}
	for i := range len(t.Waste) + len(t.Stock) {
		card := stockCard(t, i)
		l.stock |= only(card)
		l.order[i], l.step[card] = card, 1<<i
	}
}

// stockCard returns the i-th card of the next pass through the stock.
func stockCard(t *klondike.Table, i int) uint8 {
	if i < len(t.Waste) {
		return fromGame(uint8(t.Waste[i]))
	}
	return fromGame(uint8(t.Stock[i-len(t.Waste)]))
}

// read returns a table's position, and whether the table has this layout.
func (l *layout) read(t *klondike.Table, wholeRuns bool) (p position, fits bool) {
	fits = true
	for i := range t.Piles {
		fits = l.readPile(&p, t.Piles[i].Down, t.Piles[i].Up) && fits
	}
	if !wholeRuns {
		p.crossed = 0
	}
	var last uint64
	for i := range len(t.Waste) + len(t.Stock) {
		card := stockCard(t, i)
		fits = fits && l.step[card] > last
		last = l.step[card]
		p.stock |= only(card)
		p.key += last
	}
	p.home = homeOf(t)
	redeals := t.RedealsLeft
	if redeals < 0 || redeals >= stockSize {
		redeals = endless
	}
	p.key += uint64(redeals) << redealsAt
	p.drawn = uint8(len(t.Waste))
	return p, fits && p.locked&^l.locked == 0 && p.stock&^l.stock == 0
}

func homeOf(t *klondike.Table) (home set) {
	for suit, height := range t.Foundations {
		home |= (1<<height - 1) << fromGame(uint8(suit))
	}
	return home
}

func (l *layout) readPile(p *position, down, up []klondike.Card) (fits bool) {
	if len(up) == 0 {
		return true
	}
	fits = true
	var under set
	lock := func(card uint8) {
		if under != 0 || !kings.has(card) {
			p.locked |= only(card)
			p.key += l.step[card]
			fits = fits && l.under[card] == under
		}
		under = only(card)
	}
	for _, card := range down {
		lock(fromGame(uint8(card)))
	}
	lock(fromGame(uint8(up[0])))
	p.up |= under
	for _, card := range up[1:] {
		child := only(fromGame(uint8(card)))
		if child.crossedParents() == under {
			p.crossed |= child.either()
		}
		p.up |= child
		under = child
	}
	return fits
}
