package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// afterstate is the table after an action, before any card is turned.
type afterstate struct {
	matches *[64]uint64
	tops    [Piles]uint8
	// left holds the unplaced cards; once and twice, those that match that many tops.
	left, once, twice uint64
	// only holds, for each top, the unplaced cards that match no other.
	only [Piles]uint64
	// next sums, over the unseen cards, how many cards would match a top if
	// that card came next and was played at its best.
	next int
}

// measure works out the sets and the sum from the tops and the cards left.
func (p *afterstate) measure(unseen uint64) {
	for _, top := range p.tops {
		p.twice |= p.once & p.matches[top&63]
		p.once |= p.matches[top&63] & p.left
	}
	for pile, top := range p.tops {
		p.only[pile] = p.matches[top&63] & p.once &^ p.twice
	}
	p.next = cardset.Count(unseen&^p.once) * cardset.Count(p.once)
	for cards := unseen & p.once; cards != 0; cards &= cards - 1 {
		card, best := cardset.Lowest(cards), 0
		brought := p.matches[card&63]
		for pile, top := range p.tops {
			matched := p.once&^p.only[pile] | brought&p.left | cardBit(card)
			best = max(best, cardset.Count(matched&cardset.AllIfIn(brought, top)))
		}
		p.next += best
	}
}

// cover counts the tops that a card matches, up to two.
func (p *afterstate) cover(card uint8) int {
	return int(cardset.Bit(p.once, card) + cardset.Bit(p.twice, card))
}

// risk is the chance that a card would take the one top that this card
// matches, for want of another, and leave it none.
func (p *afterstate) risk(card uint8) int {
	var rivals uint64
	for _, cards := range p.only {
		rivals |= cards & cardset.AllIfIn(cards, card)
	}
	return chance(rivals&^p.matches[card&63]&^cardBit(card), p.left)
}

// after returns the table after an action, which is yet to be measured. A draw changes no top.
func (v *View) after(action env.Action) afterstate {
	p := afterstate{matches: &v.game.matches, tops: v.tops, left: allCards &^ v.stacked}
	if action != Draw {
		p.tops[action] = v.top()
		p.left &^= cardBit(v.top())
	}
	return p
}

func fillFeatures(view env.View, legal []env.Action, dst *env.Features) {
	dst.Reset()
	v := view.(*View)
	unseen := v.unturnedCards()
	var afterstates [Piles + 1]afterstate
	mostMatched, mostNext := 0, 0
	for i, action := range legal {
		p := &afterstates[i]
		*p = v.after(action)
		p.measure(unseen)
		mostMatched, mostNext = max(mostMatched, cardset.Count(p.once)), max(mostNext, p.next)
	}
	now := v.after(Draw)
	now.measure(0)
	dst.Shared = v.describePosition(dst.Shared, &now, unseen)
	for i, action := range legal {
		p := &afterstates[i]
		dst.Index = v.describeAction(dst.Index, action, &now, p, unseen)
		dst.Index = p.describe(dst.Index, unseen)
		dst.Index = v.describeKnown(dst.Index, action, p, unseen)
		behindNext := (4*(mostNext-p.next) + cardset.Count(unseen) - 1) / max(cardset.Count(unseen), 1)
		dst.Index = append(dst.Index, inBehindNow.Of(mostMatched-cardset.Count(p.once)), inBehindNext.Of(max(behindNext, 0)))
		dst.EndAction()
	}
}

func (v *View) describePosition(out []uint16, now *afterstate, unseen uint64) []uint16 {
	out = append(out, inStock.Of(int(v.stock)/drawSize), inPlaying.Of(int(v.playing)), inShareNow.Of(share(cardset.Count(now.once), cardset.Count(now.left))))
	if v.playing > 0 {
		out = append(out, inCardDegree.Of(degree(now.matches[v.top()&63]&now.left)))
	}
	for cards := now.left; cards != 0; cards &= cards - 1 {
		card, block := cardset.Lowest(cards), &inKnownLeft
		if unseen&cardBit(card) != 0 {
			block = &inUnseenLeft
		}
		// Well-connected cards that match already say little, and are many.
		if class := degree(now.matches[card&63] & now.left); class < degrees-2 || now.cover(card) == 0 {
			out = append(out, block.At(now.cover(card), class))
		}
	}
	return out
}

// describeAction tells what the action covers, and which cards stop or start matching.
func (v *View) describeAction(out []uint16, action env.Action, now, p *afterstate, unseen uint64) []uint16 {
	isDraw := inputs.Flag(action == Draw)
	out = append(out, inKindStock.At(isDraw, int(v.stock)/drawSize), inKindPile.At(isDraw, int(v.playing)))
	if action == Draw {
		return out
	}
	out = append(out, inCovered.At(degree(now.matches[now.tops[action]&63]&p.left), degree(now.only[action]&p.left)))
	for cards := (now.once ^ p.once) & p.left; cards != 0; cards &= cards - 1 {
		card, block := cardset.Lowest(cards), &inLost
		if p.cover(card) > 0 {
			block = &inGained
		}
		out = append(out, block.At(int(cardset.Bit(unseen, card)), degree(p.matches[card&63]&p.left)))
	}
	return out
}

// describe tells how well the tops serve the cards that are left.
func (p *afterstate) describe(out []uint16, unseen uint64) []uint16 {
	left, hidden := cardset.Count(p.left), cardset.Count(unseen)
	out = append(out, inShare.Of(share(cardset.Count(p.once&unseen), hidden)), inShareTwice.Of(share(cardset.Count(p.twice&unseen), hidden)),
		inShareNext.Of(share(p.next, hidden*left)))
	for pile, top := range p.tops {
		out = append(out, inTop.At(degree(p.matches[top&63]&p.left), degree(p.only[pile])))
	}
	for cards := p.left; cards != 0; cards &= cards - 1 {
		card := cardset.Lowest(cards)
		partners, cover := p.matches[card&63]&p.left, p.cover(card)
		class := degree(partners)
		if cover == 1 && class < degrees-2 {
			out = append(out, inRisk.At(int(cardset.Bit(unseen, card))*degrees+class, p.risk(card)))
		}
		switch {
		case cover == 0 && partners == 0:
			out = append(out, inOrphan.Of(0))
		case unseen&cardBit(card) == 0:
			out = append(out, inKnownRare.At(cover, class))
		case cover == 0:
			out = append(out, inUnseen.At(0, class), inUnseenGap.At(class, degree(partners&p.once)))
		case class < degrees-2:
			out = append(out, inUnseen.At(cover, class))
		}
	}
	return out
}

// describeKnown tells of the seen cards in the Playing Pile, from the top down.
func (v *View) describeKnown(out []uint16, action env.Action, p *afterstate, unseen uint64) []uint16 {
	size, above := v.playing-1, 0
	if action == Draw {
		size, above = v.playing, drawSize
	}
	var higher uint64 // the known cards that must be played first
	for places := v.known & (1<<size - 1); places != 0; {
		place := cardset.Highest(places)
		places ^= cardBit(place)
		card, depth := v.seen[place], int(size-1-place)+above
		depth = min(depth, 3+depth/5)
		out = append(out, inKnown.At(depth, p.cover(card)), inKnownChain.At(depth, inputs.Flag(p.matches[card&63]&higher != 0)))
		switch partners := p.matches[card&63]; p.cover(card) {
		case 0:
			out = append(out, inKnownGap.At(depth, degree(partners&unseen)), inKnownHope.At(depth, chance(partners&p.once, unseen)))
		case 1:
			out = append(out, inKnownRisk.At(depth, p.risk(card)))
		}
		higher |= cardBit(card)
	}
	if action != Draw {
		run := v.longestRun(p.tops, size)
		out = append(out, inRun.At(v.runEnd(size-uint8(run)), run))
	}
	return out
}

// maxRun bounds the search through known cards.
const maxRun = 4

// longestRun returns how many known cards can be played in a row from a
// Playing Pile of that size.
func (v *View) longestRun(tops [Piles]uint8, size uint8) int {
	longest := 0
	if size == 0 || v.playing-size > maxRun {
		return 0
	}
	card := v.seen[size-1]
	for pile, top := range tops {
		if v.game.matches[card&63]&cardBit(top) != 0 {
			next := tops
			next[pile] = card
			longest = max(longest, 1+v.longestRun(next, size-1))
		}
	}
	return longest
}

// runEnd tells what a run stops at: nothing, an unseen card or a known one.
func (v *View) runEnd(size uint8) int {
	if size == 0 {
		return 0
	}
	return 1 + int(v.known>>(size-1)&1)
}
