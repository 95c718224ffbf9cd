package lines

import (
	"github.com/patience-rl/patience/env/internal/cardset"
)

// relaxed plays all moves at once, round by round, as if none used anything up.
// So its sets only grow, and a card that it cannot move cannot be moved.
type relaxed struct {
	*Position
	free, home, reach uint64
	// kings holds the kings, once a pile is empty.
	kings uint64
	// fits and due hold the cards that a pile or a foundation would take, and moved those that have gone there.
	fits, due, moved uint64
}

func (p *Position) relax(filled int, reach uint64) relaxed {
	r := relaxed{Position: p, free: free(p.Up, p.Bases), home: p.Home, reach: reach}
	if filled < piles {
		r.kings = cardset.Kings
	}
	return r
}

// round reports whether it opened anything new.
func (r *relaxed) round() bool {
	r.fits, r.due = cardset.Children(r.free)|r.kings, cardset.NextHome(r.home)|r.home
	placed, homed := r.fits&r.reach, r.due&(r.reach|r.Up&r.free)
	r.moved = placed | homed | r.fits&(r.Covering|r.Bases&^cardset.Kings)
	before := *r
	r.free |= placed | cardset.Twins(placed) | cardset.Parents(homed&r.Up&^r.Bases)
	r.home |= homed
	if r.moved&r.Bases&^r.Covering != 0 {
		r.kings = cardset.Kings
	}
	return r.free != before.free || r.home != before.home || r.kings != before.kings
}

// helpful returns the cards whose move home, or to a pile, may be needed to uncover a card.
func (p *Position) helpful() (toHome, toPile uint64) {
	r := p.relax(cardset.Count(p.Bases), p.Talon)
	for r.round() {
	}
	if r.moved&p.Covering == 0 {
		return 0, 0
	}
	goals := p.Covering
	if !p.DrawsOne {
		goals |= p.Talon // taking any may shift another into reach
	}
	for moreHome, morePile := goals&r.home, goals&r.fits; moreHome != toHome || morePile != toPile; {
		toHome, toPile = moreHome, morePile
		mustBeFree := cardset.Parents(toPile) | toHome&p.Up | cardset.Twins(toHome&p.Up)
		moreHome |= toHome>>oneRank | cardset.Children(mustBeFree)&(p.Up|toPile)
		morePile |= mustBeFree & p.Talon
		if toPile&cardset.Kings != 0 {
			moreHome |= p.Bases
			morePile |= p.Bases &^ cardset.Kings
		}
		moreHome &= r.home
		morePile &= r.fits
	}
	return toHome, toPile
}
