package metro

import (
	"encoding/binary"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// View is what the player knows of a Metro Solo table. It implements env.View.
type View struct{ board }

// SampleInto overwrites dst, a *State, with a table drawn uniformly from those
// that look like this one.
func (v *View) SampleInto(dst env.State, rng *env.Rand) {
	var buffer row
	unseen := cardset.Append(buffer[:0], v.unseenCards())
	rng.Shuffle(unseen)
	s := dst.(*State)
	s.board, s.cards = v.board, v.seen
	for _, part := range [][]uint8{s.cards[:v.playing], s.cards[stockSize-v.stock:]} {
		for i, card := range part {
			if card == uint8(Unknown) {
				part[i], unseen = unseen[0], unseen[1:]
			}
		}
	}
}

// Blocker implements env.Blockable.
func (v *View) Blocker() int {
	if v.status != env.Stuck || v.playing == 0 {
		return env.NoCard
	}
	return int(v.top())
}

const (
	placeAt         = 0
	orderAt         = placeAt + PackSize
	playingAt       = orderAt + PackSize
	stockAt         = playingAt + 1
	observationSize = stockAt + 1

	placeCovered = 5
	placePlaying = 6
	placeStock   = 7
)

var fields = []env.Field{
	{Name: "place", Offset: placeAt, Length: PackSize, Max: placeStock,
		Meaning: "for each card: 0 unseen, 1 to 4 top of that Stacking Pile, 5 covered in a Stacking Pile, 6 Playing Pile, 7 stock (view=open)"},
	{Name: "order", Offset: orderAt, Length: PackSize, Max: stockSize,
		Meaning: "for each card: its place from 1, down from the top of the Playing Pile or of the stock; else 0"},
	{Name: "playing", Offset: playingAt, Length: 1, Max: stockSize, Meaning: "cards in the Playing Pile"},
	{Name: "stock", Offset: stockAt, Length: 1, Max: stockSize, Meaning: "cards in the stock"},
}

// Encode overwrites the start of dst with the observation.
func (v *View) Encode(dst []uint8) {
	switch v.game.rules.Observation {
	case env.Cells:
		v.encodeCells(dst)
	case env.Planes:
		v.encodePlanes(dst)
	default:
		v.encodeMoves(dst)
	}
}

func (v *View) encodeCells(dst []uint8) {
	cells := (*[observationSize]uint8)(dst)
	for at, stacked := placeAt, v.stacked; at < orderAt; at, stacked = at+8, stacked>>8 {
		binary.LittleEndian.PutUint64(cells[at:], cardset.Spread(stacked)*placeCovered)
	}
	clear(cells[orderAt:playingAt])
	cells[playingAt], cells[stockAt] = v.playing, v.stock
	for pile, top := range v.tops {
		cells[placeAt+top&63] = uint8(pile) + 1
	}
	for places := v.known; places != 0; places &= places - 1 {
		place := cardset.Lowest(places)
		card := v.seen[place]
		cells[placeAt+card], cells[orderAt+card] = placePlaying, v.playing-place
	}
	if v.game.rules.Open {
		for i, card := range v.seen[stockSize-v.stock:] {
			cells[placeAt+card], cells[orderAt+card] = placeStock, uint8(i)+1
		}
	}
}
