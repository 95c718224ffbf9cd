package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

func (m Move) kind() int {
	switch {
	case m.Card == Unknown:
		return turnsStock
	case m.From == Stock && m.To == Foundation:
		return stockToHome
	case m.From == Stock:
		return stockToPile
	case m.From == Foundation:
		return homeToPile
	case m.Frees:
		return splitRun
	case m.To == Foundation:
		return pileToHome
	}
	return runToPile
}

// action describes an action's card, its relatives and the piles concerned.
func (d *describer) action(action env.Action) {
	move := d.Move(action)
	kind, card, effect := move.kind(), uint8(move.Card), 0
	switch {
	case kind == turnsStock:
		card, effect = d.wasteTop(), int(action-Draw)
	case move.Turns:
		effect = int(d.down[move.From])
	case move.Empties:
		effect = Piles
	}
	d.add(inKindRank.At(kind, Card(card).Rank()), inKindEffect.At(kind, effect))
	if card == uint8(Unknown) {
		return
	}
	d.relatives(card, roleOfKind[kind])
	if kind == turnsStock {
		return
	}
	if move.Frees {
		d.relatives(d.under(card), goesHome)
	}
	if move.From < Piles {
		d.add(inSource.At(int(d.down[move.From]), cardset.Count(d.up[move.From])-1))
	} else if move.From == Stock {
		d.stockPlace(card)
	}
	if move.To < Piles && d.up[move.To] != 0 {
		run := d.up[move.To]
		top := cardset.Lowest(run)
		d.add(
			inTarget.At(int(d.down[move.To]), cardset.Count(run)-1),
			inTargetHome.At(inputs.Flag(d.covering&cardset.Of(top) != 0), d.homeDistance(top)),
			inTargetNext.Of(d.where.inSuit(int(top), 1)),
			inTargetTwin.Of(d.where.twin(int(top))),
		)
	}
}

func (d *describer) relatives(card uint8, role int) {
	c, w := int(card), &d.where
	parent1, parent2 := w.parents(c)
	child1, child2 := w.children(c)
	grandchild1, grandchild2 := w.grandchildren(c)
	first, second, third := d.links()
	d.add(
		inTwin.At(role, w.twin(c)),
		inParent.At(role, parent1), inParent.At(role, parent2),
		inChild.At(role, child1), inChild.At(role, child2),
		inGrandchild.At(role, grandchild1), inGrandchild.At(role, grandchild2),
		inNextInSuit.At(role, w.inSuit(c, 1)), inSecondInSuit.At(role, w.inSuit(c, 2)),
		inLink.At(role, int(cardset.Bit(first, card)+2*cardset.Bit(second, card)+4*cardset.Bit(third, card))),
		inHomeChain.At(role, d.homeChain(card)),
	)
	if role != goesHome {
		d.add(inHomeDistance.At(role, d.homeDistance(card)), inBeforeInSuit.At(role, w.inSuit(c, -1)))
		return
	}
	// A card is safe to send home once the other colour no longer needs it.
	behind1, behind2 := d.homeDistance(card^oppositeSuit), d.homeDistance(card^secondSuit)
	twinHeight := cardset.Count(d.home & cardset.SuitOf(card^twinSuit))
	d.add(inSafety.At(min(behind1, behind2), max(behind1, behind2)), inTwinLead.Of(max(0, 4+twinHeight-Card(card).Rank())))
}

// homeChain counts the ranks from card up its suit to a covering card, through
// cards in the talon or on top of piles: 0 if there is no such chain.
func (d *describer) homeChain(card uint8) int {
	next := cardset.Of(card) << oneRank
	for steps := 1; next&(d.talon|d.tops|d.covering) != 0; steps++ {
		if next&d.covering != 0 {
			return steps
		}
		next <<= oneRank
	}
	return 0
}

// stockPlace describes what taking a talon card does to the cards around it.
func (d *describer) stockPlace(card uint8) {
	if !d.mode.has(drawThree) {
		return
	}
	i := d.stockIndex(card)
	var later uint64
	for _, other := range d.stock[i+1 : d.size] {
		later |= cardset.Of(other)
	}
	playable := (d.toHome | d.toPile) & d.talon &^ cardset.Of(card)
	d.add(
		inStockPlace.At(int(i%3), inputs.Flag(i+1 == d.size)+2*inputs.Flag(i+1 == d.waste)),
		inStockAfter.Of(int(d.size-i)/2),
		inPlayableAfter.At(cardset.Count(playable&^later), cardset.Count(playable&later)),
	)
}
