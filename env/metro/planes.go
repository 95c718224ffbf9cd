package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// The first plane of each field of observation=planes.
const (
	unseenPlane = iota
	coveredPlane
	playingPlane
	stockPlane
	toPlayPlane
	topPlanes
	orderPlanes     = topPlanes + Piles
	drawsLeftPlanes = orderPlanes + 6
	planeCount      = drawsLeftPlanes + 5
)

func planeField(name string, first, end int, meaning string) env.Field {
	return env.Field{Name: name, Offset: first * PackSize, Length: (end - first) * PackSize, Max: 1, Meaning: meaning}
}

// The size of the Playing Pile needs no planes, as it follows from these.
var planeFields = []env.Field{
	planeField("unseen", unseenPlane, coveredPlane, "the player has not seen the card"),
	planeField("covered", coveredPlane, playingPlane, "it is covered in a Stacking Pile"),
	planeField("playing", playingPlane, stockPlane, "it is known to be in the Playing Pile"),
	planeField("stock", stockPlane, toPlayPlane, "it is known to be in the stock (view=open)"),
	planeField("to_play", toPlayPlane, topPlanes, "it tops the Playing Pile"),
	planeField("top", topPlanes, orderPlanes, "it tops Stacking Pile 1 to 4"),
	planeField("order", orderPlanes, drawsLeftPlanes, "the binary digits, lowest first, of its `order` in the cells"),
	planeField("draws_left", drawsLeftPlanes, planeCount, "in every column: the binary digits, lowest first, of the draws left"),
}

// encodePlanes overwrites the start of dst with the observation as planes.
func (v *View) encodePlanes(dst []uint8) {
	var planes [planeCount]uint64
	order := planes[orderPlanes:drawsLeftPlanes]
	planes[coveredPlane] = v.stacked
	for pile, top := range v.tops {
		planes[topPlanes+pile] = cardBit(top)
		planes[coveredPlane] &^= cardBit(top)
	}
	for places := v.known; places != 0; places &= places - 1 {
		place := cardset.Lowest(places)
		planes[playingPlane] |= cardBit(v.seen[place])
		cardset.AddDigits(order, v.playing-place, cardBit(v.seen[place]))
	}
	planes[toPlayPlane] = cardBit(v.top()) & allCards
	if v.game.rules.Open {
		for i, card := range v.seen[stockSize-v.stock:] {
			planes[stockPlane] |= cardBit(card)
			cardset.AddDigits(order, uint8(i)+1, cardBit(card))
		}
	}
	planes[unseenPlane] = allCards &^ (v.stacked | planes[playingPlane] | planes[stockPlane])
	cardset.AddDigits(planes[drawsLeftPlanes:], v.stock/drawSize, allCards)
	cardset.WritePlanes(dst, planes[:])
}
