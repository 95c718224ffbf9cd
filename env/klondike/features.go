package klondike

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// describer turns a view into actionInputs. They speak of
// cards by their relation to the action, so suits and piles are interchangeable.
type describer struct {
	*View
	where  whereabouts
	unseen uint64
	// unseenFit counts the unseen cards that could move at once if turned.
	unseenFit int
	search    lookahead
	outcomes  []outcome
	// best joins the lookaheads of all the actions, counting each action itself.
	best  lookaheadResult
	out   []uint16
	facts factTable
}

// outcome is the table after an action, with any uncovered card left face down.
type outcome struct {
	board
	found lookaheadResult
}

var describers = sync.Pool{New: func() any { return new(describer) }}

const firstActionInputs = "klondike-actions-v1"

// actionInputs is one version of the inputs that describe each action.
type actionInputs struct {
	limits lookaheadLimits
	// extended adds the inputs of featureextras.go.
	extended bool
}

func (v actionInputs) named(name string) env.FeatureSet {
	if v.extended {
		return env.FeatureSet{Name: name, Size: extendedLayout.Size(), Fill: v.fill, Extends: firstActionInputs}
	}
	return env.FeatureSet{Name: name, Size: featureLayout.Size(), Fill: v.fill}
}

func (v actionInputs) fill(view env.View, legal []env.Action, dst *env.Features) {
	dst.Reset()
	d := describers.Get().(*describer)
	defer describers.Put(d)
	d.View = view.(*View)
	if d.isDecided() {
		dst.Shared = append(dst.Shared, inDecided.Of(0))
		for range legal {
			dst.EndAction()
		}
		return
	}
	weighed := legal
	if v.extended {
		weighed = d.worthWeighing(legal)
	}
	d.where.fill(d.View)
	d.unseen = d.unseenCards()
	d.unseenFit = d.unseenPlayable(&d.board)
	d.lookAhead(weighed, v)
	d.out = dst.Shared
	d.position(len(weighed))
	dst.Shared, d.out = d.out, dst.Index
	outcomes := d.outcomes
	for _, action := range legal {
		if len(weighed) < len(legal) && action != weighed[0] {
			d.add(inNeedless.Of(0))
		} else {
			d.action(action)
			d.after(&outcomes[0], v)
			if v.extended {
				d.extras(action, &outcomes[0])
			}
			outcomes = outcomes[1:]
		}
		dst.Index = d.out
		dst.EndAction()
	}
	d.View, d.out = nil, nil
}

// isDecided reports whether every line of progress actions now wins: the
// lowest card not yet placed is always within reach.
func (b *board) isDecided() bool {
	allInReach := b.size == 0 || b.mode&(freeStock|drawThree) == freeStock
	return allInReach && b.faceDownCount() == 0 && !b.mode.has(atomic)
}

func (d *describer) add(inputs ...uint16) { d.out = append(d.out, inputs...) }

// addEach adds an input once for each card of a set.
func (d *describer) addEach(cards uint64, input uint16) {
	d.out = inputs.Repeat(d.out, input, cardset.Count(cards))
}

// lookAhead fills in each action's outcome, and the best of their results.
func (d *describer) lookAhead(legal []env.Action, v actionInputs) {
	d.search.begin(&d.board, v.limits)
	d.outcomes, d.best = slices.Grow(d.outcomes[:0], len(legal))[:len(legal)], lookaheadResult{}
	for i, action := range legal {
		after := &d.outcomes[i]
		after.board = d.board
		if action < Draw {
			after.move(action)
		} else if action != Resign {
			after.turnStock(action)
		}
		after.findActions()
		if v.extended && i > 0 && d.mode.alike(legal[i-1], action) {
			after.found = d.outcomes[i-1].found
			continue
		}
		after.found = *d.search.from(&after.board)
		d.best.home |= after.found.home
		d.best.reach |= after.found.reach
		d.best.turnableAfter[0] |= d.covering &^ after.covering
		for depth, cards := range after.found.turnableAfter {
			d.best.turnableAfter[min(depth+1, turnDepths-1)] |= cards
		}
		d.best.playable |= after.found.playable | d.talon&^after.talon
	}
	for depth, cards := range d.best.turnableAfter {
		d.best.turnableAfter[depth] &^= d.best.turnable
		d.best.turnable |= cards
	}
}

// depthOf returns how many actions come before a covering card can move, or
// turnDepths if it cannot.
func (o *lookaheadResult) depthOf(card uint8) int {
	for depth, cards := range o.turnableAfter {
		if cards&cardset.Of(card) != 0 {
			return depth
		}
	}
	return turnDepths
}

// position describes the table as it stands, which all actions share.
func (d *describer) position(actions int) {
	d.add(inFaceDown.Of(d.faceDownCount()), inTalonSize.Of(int(d.size)), inActionCount.Of(actions), inUnseenFitNow.Of(d.unseenFit))
	if !d.mode.has(freeStock) {
		d.add(inStockLeft.At(int(d.redeals), int(d.size-d.waste)))
	}
	for suit := range uint8(4) {
		d.add(inFoundation.Of(cardset.Count(d.home & cardset.SuitOf(suit))))
	}
	for cards := d.faceUp | d.talon; cards != 0; cards &= cards - 1 {
		card := int(cardset.Lowest(cards))
		d.add(inRankWhere.At(card/oneRank, d.where.of(card)))
	}
	for pile := range Piles {
		down := int(d.down[pile])
		d.add(inPile.At(down, cardset.Count(d.up[pile])))
		if down == 0 {
			continue
		}
		base := cardset.Highest(d.up[pile])
		left, right := d.where.parents(int(base))
		d.add(
			inCoverParent.At(down/2, left),
			inCoverParent.At(down/2, right),
			inCoverTwin.Of(d.where.twin(int(base))),
			inCoverHome.At(cardset.Count(d.up[pile])-1, d.homeDistance(base)),
			inAnyTurnable.At(d.best.depthOf(base), down),
		)
	}
	uses := d.uses()
	d.talonByUse(&d.board, &uses, &inTalonNow)
}

// unseenPlayable counts the unseen cards that could move at once if turned.
func (d *describer) unseenPlayable(b *board) int {
	return cardset.Count(d.unseen & (b.fitting() | cardset.NextHome(b.home)))
}

// talonByUse counts the talon's cards by what they are good for, and by how hard they are to reach.
func (d *describer) talonByUse(b *board, uses *[talonUses]uint64, block *inputs.Block) {
	accesses, out := b.accesses(), d.out
	for use, useful := range uses {
		if useful&b.talon == 0 {
			continue
		}
		first := block.At(use, 0)
		for access, cards := range &accesses {
			out = inputs.Repeat(out, first+uint16(access), cardset.Count(useful&cards))
		}
	}
	d.out = out
}

// after describes the table after an action, and what the lookahead found from it.
func (d *describer) after(after *outcome, v actionInputs) {
	o := &after.found
	turned := inputs.Flag(after.covering != d.covering)
	fit := d.unseenPlayable(&after.board)
	d.add(
		inOptions.At(cardset.Count(after.toHome), cardset.Count(after.toPile)),
		inTurning.At(turned, cardset.Count(o.turnableAfter[0])),
		inEmpty.At(bits.OnesCount64(after.pilesWanting(kingClass)), cardset.Count(cardset.Kings&(after.covering|after.reach))),
		inUnseenFit.At(turned, fit),
		inFitChange.Of(max(0, 4+fit-d.unseenFit)),
	)
	uses := after.uses()
	if !v.extended {
		d.talonByUse(&after.board, &uses, &inTalonAfter)
	}
	complete := inputs.Flag(o.complete)
	gained, lost := after.reach&^d.reach, d.reach&^after.reach&after.talon
	unplayable := d.best.playable & after.talon &^ o.playable
	for use, useful := range &uses {
		if useful&(gained|lost|unplayable) == 0 {
			continue
		}
		d.addEach(useful&gained, inReachGained.Of(use))
		d.addEach(useful&lost, inReachLost.Of(use))
		d.addEach(useful&unplayable, inPlayLost.At(complete, use))
	}
	d.addEach(unplayable, inPlayLost.At(complete, talonUses))
	for cards := after.covering & d.best.turnable; cards != 0; cards &= cards - 1 {
		card := cardset.Lowest(cards)
		down, soonest := int(after.down[after.pileOf(card)]), d.best.depthOf(card)
		if depth := o.depthOf(card); depth < turnDepths {
			d.add(inTurnable.At(depth, down), inTurnDelay.At(soonest, max(0, depth+1-soonest)))
		} else {
			d.add(inTurnLost.At(complete*turnDepths+soonest, down/2))
		}
	}
	d.add(
		inLookahead.At(2*complete+inputs.Flag(o.turnable != 0 || turned == 1), o.depth),
		inPlayable.At(complete, cardset.Count(o.playable)),
		inHomeGain.Of(cardset.Count(o.home&^d.home)),
		inCanEmpty.Of(inputs.Flag(o.spaces != 0)),
	)
}
