package klondike

import (
	"encoding/binary"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

const (
	placeAt         = 0
	orderAt         = placeAt + packSize
	exposureAt      = orderAt + packSize
	faceDownAt      = exposureAt + packSize
	stockAt         = faceDownAt + Piles
	wasteAt         = stockAt + 1
	redealsAt       = wasteAt + 1
	observationSize = redealsAt + 1

	placeStock    = 9
	placeWaste    = 10
	placeFaceDown = 11
)

var fields = []env.Field{
	{Name: "place", Offset: placeAt, Length: packSize, Max: placeFaceDown + Piles - 1,
		Meaning: "for each card: 0 unseen, 1 to 7 face up in that pile, 8 foundation, 9 stock, 10 waste, 11 to 17 face down in pile 1 to 7 (view=open)"},
	{Name: "order", Offset: orderAt, Length: packSize, Max: stockSize,
		Meaning: "for each card: its place from 1, counting up the waste and on through the stock, or up a pile's face-down cards; else 0"},
	{Name: "exposure", Offset: exposureAt, Length: packSize, Max: 3,
		Meaning: "for each card: 1 if it tops a pile or one action can take it from the stock or waste, plus 2 if it is a pile's first face-up card"},
	{Name: "face_down", Offset: faceDownAt, Length: Piles, Max: Piles - 1, Meaning: "for each pile: its face-down cards"},
	{Name: "stock", Offset: stockAt, Length: 1, Max: stockSize, Meaning: "cards in the stock"},
	{Name: "waste", Offset: wasteAt, Length: 1, Max: stockSize, Meaning: "cards in the waste"},
	{Name: "redeals", Offset: redealsAt, Length: 1, Max: endlessRedeals, Meaning: "redeals left; 255 for unlimited"},
}

// Encode overwrites the start of dst with the observation.
func (v *View) Encode(dst []uint8) {
	switch {
	case v.mode.has(asPlanes):
		v.encodePlanes(dst)
	case v.mode.has(asMoves):
		v.encodeMoves(dst)
	default:
		v.encodeCells(dst)
	}
}

func (v *View) encodeCells(dst []uint8) {
	cells := (*[observationSize]uint8)(dst)
	// These sets hold the four binary digits of each card's place, so eight
	// cards are written at once. Each field's last word spills into the next
	// field, which is written afterwards.
	up := &v.up
	ones, twos, fours := up[0]|up[2]|up[4]|up[6], up[1]|up[2]|up[5]|up[6], up[3]|up[4]|up[5]|up[6]
	eights := v.home
	for at := placeAt; at < orderAt; at += 8 {
		word := cardset.Spread(ones) + 2*cardset.Spread(twos) + 4*cardset.Spread(fours) + 8*cardset.Spread(eights)
		binary.LittleEndian.PutUint64(cells[at:], word)
		ones, twos, fours, eights = ones>>8, twos>>8, fours>>8, eights>>8
	}
	clear(cells[orderAt:exposureAt])
	exposed, bases := v.tops|v.reach, v.bases
	for at := exposureAt; at < faceDownAt; at += 8 {
		binary.LittleEndian.PutUint64(cells[at:], cardset.Spread(exposed)+2*cardset.Spread(bases))
		exposed, bases = exposed>>8, bases>>8
	}
	*(*[Piles + 1]uint8)(cells[faceDownAt:]) = v.down
	cells[stockAt], cells[wasteAt], cells[redealsAt] = v.size-v.waste, v.waste, v.redeals

	for i, card := range v.stock[:v.size-v.unseen] {
		inWaste := uint8(inputs.Flag(i < int(v.waste)))
		cells[placeAt+card&63], cells[orderAt+card&63] = placeStock+inWaste*(placeWaste-placeStock), uint8(i)+1
	}
	if v.mode.has(openView) {
		for pile := range uint8(Piles) {
			for i, card := range v.buried[pileStart(pile):][:v.down[pile]] {
				cells[placeAt+card], cells[orderAt+card] = placeFaceDown+pile, uint8(i)+1
			}
		}
	}
}
