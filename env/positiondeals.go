package env

import "slices"

// positionsKey sets the generators of unknown cards apart from those of agents.
const positionsKey = 0x706f736974696f6e

// DealPositions returns positions as a list of deals. The unknown cards of each
// depend on the seed and its place in the list.
func DealPositions(positions []Position, seed uint64) (Deals, error) {
	deals, err := listPositions(positions, func(i int) (Deal, error) {
		rng := NewRand(positionsKey, seed, uint64(i))
		return positions[i].Draw(&rng)
	})
	deals.hasUnknownCards = slices.ContainsFunc(positions, func(p Position) bool { return len(p.missing) > 1 })
	deals.seed, deals.listSeed = seed, seed
	return deals, err
}

// WholePositions is DealPositions for a solver: it refuses a position with
// cards in doubt, and takes one whose game is over.
func WholePositions(positions []Position) (Deals, error) {
	return listPositions(positions, func(i int) (Deal, error) { return positions[i].whole() })
}

func listPositions(positions []Position, deal func(i int) (Deal, error)) (_ Deals, err error) {
	list := make([]Deal, len(positions))
	for i := range list {
		if list[i], err = deal(i); err != nil {
			return Deals{}, err
		}
	}
	return Deals{list: list, count: len(list), positions: positions}, nil
}

// WithSeed returns what DealPositions would with that seed. Other deals stay as they are.
func (d Deals) WithSeed(seed uint64) Deals {
	d.seed = seed
	return d
}

// InRound returns the positions with other unknown cards for each round after the first, which is 0.
func (d Deals) InRound(round int) Deals {
	d.round = round
	return d
}

// Undrawn returns positions with their unknown cards unknown again, for FormatStart.
func (d Deals) Undrawn() Deals {
	if d.hasUnknownCards {
		d.list, d.hasUnknownCards = slices.Clone(d.list), false
		for i, position := range d.positions {
			d.list[i] = position.deal
		}
	}
	return d
}

// listed returns what stands at a place in the list, with any unknown cards as the seed and the round draw them.
func (d *Deals) listed(place int64) Deal {
	if !d.hasUnknownCards || d.seed == d.listSeed && d.round == 0 {
		return d.list[place]
	}
	rng := NewRand(positionsKey, d.seed, uint64(place))
	if d.round > 0 {
		rng = NewRand(positionsKey, d.seed, uint64(place), uint64(d.round))
	}
	if drawn, err := d.positions[place].Draw(&rng); err == nil {
		return drawn
	}
	return d.list[place]
}
