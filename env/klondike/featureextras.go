package klondike

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// The inputs that later sets add to those of klondike-actions-v1.
var extendedLayout = inputs.After(inCanEmpty)

var (
	inNeedless    = extendedLayout.Line(1)
	inStuck       = extendedLayout.Grid(2, 16)
	inLostRank    = extendedLayout.Grid(2, ranks)
	inOutOfReach  = extendedLayout.Grid(2, 12)
	inReachLostAt = extendedLayout.Line(ranks)
	inHomeLost    = extendedLayout.Line(8)
	inHomeLeft    = extendedLayout.Line(14)
	inUnseenLater = extendedLayout.Grid(2, 10)
	inUnseenLost  = extendedLayout.Line(5)
	inKindTalon   = extendedLayout.Grid(kinds, stockSize/3+1)
	inKindDown    = extendedLayout.Grid(kinds, 8)
	inWasteBelow  = extendedLayout.Grid(3, 4)
	inWasteOrder  = extendedLayout.Grid(2, 10)
	inWasteCard   = extendedLayout.Grid(4*2, 4)
)

// worthWeighing returns the legal actions or, if one is as good as any can be, that one alone.
func (d *describer) worthWeighing(legal []env.Action) []env.Action {
	safe := safeCards(d.toHome, d.home, d.talon, d.mode)
	if safe == 0 || d.mode.has(atomic) {
		return legal
	}
	i := slices.Index(legal, MoveAction(Card(cardset.Lowest(safe)), Foundation))
	return legal[i : i+1]
}

// extras tells more of what an action keeps possible, and of the waste.
func (d *describer) extras(action env.Action, after *outcome) {
	o, kind := &after.found, d.Move(action).kind()
	turned := inputs.Flag(after.covering != d.covering)
	stuck, lostReach := after.talon&^o.playable, after.talon&d.best.reach&^o.reach
	placeable := d.unseen & placeableIn(o)
	d.add(
		inStuck.At(turned, cardset.Count(stuck)),
		inOutOfReach.At(turned, cardset.Count(after.talon&^o.reach)),
		inHomeLost.Of(cardset.Count(d.best.home&^o.home)),
		inHomeLeft.Of((cardset.Count(cardset.All&^o.home)+3)/4),
		inUnseenLater.At(turned, 9*cardset.Count(placeable)/max(cardset.Count(d.unseen), 1)),
		inUnseenLost.Of(cardset.Count(d.unseen&^placeable)),
		inKindDown.At(kind, (d.faceDownCount()+2)/3),
	)
	for cards := stuck & d.best.playable; cards != 0; cards &= cards - 1 {
		d.add(inLostRank.At(turned, Card(cardset.Lowest(cards)).Rank()))
	}
	for cards := lostReach; cards != 0; cards &= cards - 1 {
		d.add(inReachLostAt.Of(Card(cardset.Lowest(cards)).Rank()))
	}
	if d.mode.has(freeStock) {
		d.add(inKindTalon.At(kind, int(d.size+2)/3))
		return
	}
	d.add(inKindTalon.At(kind, int(d.size-d.waste+2)/3))
	d.wasteCards(kind, &after.board)
}

// placeableIn returns the cards that would have a place at some point of a lookahead.
func placeableIn(o *lookaheadResult) uint64 {
	return cardset.Children(o.tops) | cardset.NextHome(o.home) | allIf(o.spaces != 0)&cardset.Kings
}

// wasteCards describes the waste of a game with limited passes, from its top down.
func (d *describer) wasteCards(kind int, after *board) {
	var below uint64
	blocked, hopeless := 0, 0
	for i, card := range after.stock[:after.waste] {
		if card == uint8(Unknown) {
			break
		}
		// A card over a lower one of its suit must leave for a pile.
		blocks := below&cardset.SuitOf(card)&cardset.UpTo(card) != 0
		parentsOut := cardset.Count(parentsOf[card&63] & (below | after.home))
		blocked += inputs.Flag(blocks)
		hopeless += inputs.Flag(blocks && parentsOut == 2)
		if depth := int(after.waste) - 1 - i; depth < 4 {
			d.add(inWasteCard.At(2*depth+inputs.Flag(blocks), parentsOut+inputs.Flag(card >= firstKing)*3))
		}
		below |= cardset.Of(card)
	}
	d.add(inWasteOrder.At(0, blocked), inWasteOrder.At(1, hopeless))
	if kind == turnsStock && d.waste > 0 {
		top := d.wasteTop()
		d.add(inWasteBelow.At(cardset.Count(parentsOf[top&63]&d.unseen), cardset.Count(d.talon&cardset.SuitOf(top)&cardset.UpTo(top))-1))
	}
}
