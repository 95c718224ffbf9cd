package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// The first plane of each field of observation=planes.
const (
	unseenPlane = iota
	foundationPlane
	stockPlane
	wastePlane
	faceUpPlane
	faceDownPlane
	exposedPlane
	firstUpPlane
	pilePlanes
	overPlanes       = pilePlanes + Piles
	orderInThree     = overPlanes + Piles - 1
	orderOfThree     = orderInThree + 3
	passesLeftPlanes = orderOfThree + stockSize/3 - 1
	planeCount       = passesLeftPlanes + 8
)

func planeField(name string, first, end int, meaning string) env.Field {
	return env.Field{Name: name, Offset: first * packSize, Length: (end - first) * packSize, Max: 1, Meaning: meaning}
}

// The cells' counts need no planes of their own, as they follow from these.
var planeFields = []env.Field{
	planeField("unseen", unseenPlane, foundationPlane, "the player has not seen the card"),
	planeField("foundation", foundationPlane, stockPlane, "it is on its foundation"),
	planeField("stock", stockPlane, wastePlane, "it is known to be in the stock"),
	planeField("waste", wastePlane, faceUpPlane, "it is in the waste"),
	planeField("face_up", faceUpPlane, faceDownPlane, "it is face up in a pile"),
	planeField("face_down", faceDownPlane, exposedPlane, "it is known to be face down in a pile (view=open)"),
	planeField("exposed", exposedPlane, firstUpPlane, "it tops a pile, or one action can take it from the stock or waste"),
	planeField("first_up", firstUpPlane, pilePlanes, "it is a pile's first face-up card"),
	planeField("pile", pilePlanes, overPlanes, "it is known to be in pile 1 to 7"),
	planeField("over", overPlanes, orderInThree, "it is face up over at least 1 to 6 face-down cards"),
	planeField("order_in_three", orderInThree, orderOfThree, "its `order` in the cells is the first, second or third of a group of three"),
	planeField("order_of_three", orderOfThree, passesLeftPlanes, "at least 1 to 7 such groups come before it"),
	planeField("passes_left", passesLeftPlanes, planeCount, "in every column: the binary digits, lowest first, of the redeals left plus 1; all 0 for unlimited"),
}

// encodePlanes overwrites the start of dst with the observation as planes.
func (v *View) encodePlanes(dst []uint8) {
	var planes [planeCount]uint64
	planes[unseenPlane] = v.unseenCards()
	planes[foundationPlane] = v.home
	planes[faceUpPlane] = v.faceUp
	planes[exposedPlane] = v.tops | v.reach
	planes[firstUpPlane] = v.bases

	var overExactly [Piles]uint64
	for pile := range Piles {
		planes[pilePlanes+pile] = v.up[pile]
		overExactly[v.down[pile]] |= v.up[pile]
	}
	fillAtLeast(planes[overPlanes:orderInThree], overExactly[1:])

	var atOrder [stockSize]uint64
	for i, card := range v.stock[:v.size-v.unseen] {
		atOrder[i] = cardset.Of(card)
	}
	for _, card := range atOrder[:v.waste] {
		planes[wastePlane] |= card
	}
	planes[stockPlane] = v.talon &^ planes[wastePlane]

	if v.mode.has(openView) {
		planes[faceDownPlane], planes[unseenPlane] = planes[unseenPlane], 0
		for pile := range uint8(Piles) {
			for i, card := range v.buried[pileStart(pile):][:v.down[pile]] {
				planes[pilePlanes+pile] |= cardset.Of(card)
				atOrder[i] |= cardset.Of(card)
			}
		}
	}
	var inGroup [stockSize / 3]uint64
	for group := range inGroup {
		first, second, third := atOrder[3*group], atOrder[3*group+1], atOrder[3*group+2]
		planes[orderInThree] |= first
		planes[orderInThree+1] |= second
		planes[orderInThree+2] |= third
		inGroup[group] = first | second | third
	}
	fillAtLeast(planes[orderOfThree:passesLeftPlanes], inGroup[1:])

	if v.redeals != endlessRedeals {
		cardset.AddDigits(planes[passesLeftPlanes:], v.redeals+1, cardset.All)
	}
	cardset.WritePlanes(dst, planes[:])
}

// fillAtLeast sets each plane to the cards of its own set and of all later sets.
func fillAtLeast(planes, sets []uint64) {
	var cards uint64
	for i := len(sets) - 1; i >= 0; i-- {
		cards |= sets[i]
		planes[i] = cards
	}
}
