package klondike

import "github.com/patience-rl/patience/env/internal/cardset"

// outlook says what could move with no draw and no card turned. It plays all moves
// at once, as if none used anything up, so a card that it cannot move cannot be moved.
type outlook struct {
	// now allows only crossings between twins, and later any move.
	now, later openings
	// moved holds the bases that could leave their piles, and waste counts the cards that would stay there.
	moved uint64
	waste uint8
}

// openings has the cards that nothing lies on, those that a pile would take, and those that are due home.
type openings struct{ free, fits, due uint64 }

// allUnder returns the face-up cards that some others lie on.
func (b *board) allUnder(cards uint64) (under uint64) {
	for ; cards != 0; cards &= cards - 1 {
		under |= cardset.Of(b.under(cardset.Lowest(cards)))
	}
	return under
}

// find may take cards from a waste of so many.
func (o *outlook) find(b *board, waste uint8) {
	var kings, taken uint64
	if b.pilesWanting(kingClass) != 0 {
		kings = cardset.Kings
	}
	free, lying, liftable := b.tops, b.faceUp&^b.bases, uint64(0)
	if b.mode.has(anyRuns) {
		liftable = cardset.All
	}
	for crossing := ^uint64(0); crossing != 0; {
		crossing = lying & cardset.Children(free) & (free | liftable)
		free, lying = free|b.allUnder(crossing), lying&^crossing
	}
	o.now = openings{free, cardset.Children(free) | kings, cardset.NextHome(b.home)}

	bare := b.bases &^ b.covering
	o.later, o.waste = o.now, waste
	for home := b.home; ; {
		before, next := o.later, &o.later
		top := cardset.Of(b.lastOf(o.waste)) & (next.fits | next.due)
		if top != 0 {
			taken, o.waste = taken|top, o.waste-1
		}
		home |= next.due & (next.free | taken)
		leaving := lying & (home | next.fits&(next.free|liftable))
		next.free, lying = next.free|taken&next.fits|b.allUnder(leaving), lying&^leaving
		o.moved = b.bases & (home | next.fits&^(bare&cardset.Kings))
		if o.moved&bare != 0 {
			kings = cardset.Kings
		}
		next.fits, next.due = cardset.Children(next.free)|kings, next.due|cardset.NextHome(home)
		if *next == before && top == 0 {
			return
		}
	}
}
