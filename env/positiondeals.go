package env

import "slices"

// positionsKey sets the generators of unknown cards apart from those of agents.
const positionsKey = 0x706f736974696f6e

// DealPositions returns positions as a list of deals. The unknown cards of each
// depend on the seed and its place in the list.
func DealPositions(positions []Position, seed uint64) (Deals, error) {
	deals, err := listPositions(len(positions), func(i int) (Deal, error) {
		rng := NewRand(positionsKey, seed, uint64(i))
		return positions[i].Draw(&rng)
	})
	if err == nil && slices.ContainsFunc(positions, func(p Position) bool { return len(p.missing) > 1 }) {
		deals.drawnFrom, deals.seed = positions, seed
	}
	return deals, err
}

// WholePositions is DealPositions for a solver: it refuses a position with
// cards in doubt, and takes one whose game is over.
func WholePositions(positions []Position) (Deals, error) {
	return listPositions(len(positions), func(i int) (Deal, error) { return positions[i].whole() })
}

func listPositions(n int, deal func(i int) (Deal, error)) (_ Deals, err error) {
	list := make([]Deal, n)
	for i := range list {
		if list[i], err = deal(i); err != nil {
			return Deals{}, err
		}
	}
	return ListDeals(list), nil
}

// WithSeed returns what DealPositions would with that seed. Other deals stay as they are.
func (d Deals) WithSeed(seed uint64) (Deals, error) {
	if d.drawnFrom == nil || d.seed == seed {
		return d, nil
	}
	drawn, err := DealPositions(d.drawnFrom, seed)
	d.list, d.seed = drawn.list, seed
	return d, err
}

// Undrawn returns positions with their unknown cards unknown again, for FormatStart.
func (d Deals) Undrawn() Deals {
	d.list = slices.Clone(d.list)
	for i, position := range d.drawnFrom {
		d.list[i] = position.deal
	}
	return d
}

// fillInRound is Fill, but each later round has other unknown cards.
func (d *Deals) fillInRound(deal Deal, i, round int) {
	d.Fill(deal, i)
	if round > 0 && d.drawnFrom != nil {
		rng := NewRand(positionsKey, d.seed, uint64(d.Number(i)), uint64(round))
		drawn, _ := d.drawnFrom[d.Number(i)].Draw(&rng) // if none is found, the first round's will do
		copy(deal, drawn)
	}
}
