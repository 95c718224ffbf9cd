package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/usage"
)

// Afterstates implements env.Afterstater.
func (g *Game) Afterstates() (env.Afterstates, error) {
	forCards := g.rules.RewardCards
	newPosition := func() env.Steppable { return &lineEnd{forCards: forCards} }
	a := env.Afterstates{
		InputSet:      passesInputs,
		NewAfterstate: func() env.Afterstate { return newPosition() },
		NewLister:     func() env.Lister { return env.NewLister(newPosition) },
	}
	switch {
	case g.rules.Atomic || g.rules.Open:
		return a, usage.Errorf("%s has no afterstates, which need actions=progress and view=hidden", g.spec.Name)
	case g.mode.has(freeStock) && g.rules.AnyRuns:
		a.NewAfterstate = func() env.Afterstate { return new(lines.Position) }
		a.NewLister = func() env.Lister { return &freeLister{forCards: forCards} }
		fallthrough
	case g.mode.has(freeStock):
		// A position may have hundreds of lines, and one with log-odds of 6 will do.
		a.InputSet, a.GoodEnough = lines.InputSet, 0.9975273768
	}
	return a, nil
}

// lineEnd is a board on which a card may wait to be turned or drawn. It implements env.Steppable and env.Pruner.
type lineEnd struct {
	board
	// wanted is set while a known stock is drawn through. It holds the cards that are worth stopping for.
	wanted uint64
	// shows counts the cards that are about to show: in the pile `turning`, or from the stock if that is Piles.
	shows, turning uint8
	forCards       bool
}

func (e *lineEnd) Read(view env.View) {
	*e = lineEnd{board: view.(*View).board, turning: Piles, forCards: e.forCards}
}

func (e *lineEnd) Show(cards []uint8) {
	switch {
	case e.turning < Piles:
		e.down[e.turning]--
		e.setPile(e.turning, cardset.Of(cards[0]))
	case e.shows > 0:
		for _, card := range cards[:e.shows] {
			e.stock[e.size-e.unseen] = card
			e.talon |= cardset.Of(card)
			e.unseen--
		}
		e.turnStock(Draw)
	}
	e.shows, e.turning = 0, Piles
	e.findActions()
}

// Legal leaves out the second of two twins to go on, as a card can cross between them
// later, and does not empty a pile until a king wants it.
func (e *lineEnd) Legal(dst []env.Action) []env.Action {
	start, cards := len(dst), e.toHome|e.toPile
	mayGoToPile := ^uint64(0)
	if e.pilesWanting(kingClass) != 0 || (e.covering|e.reach)&cardset.Kings == 0 {
		mayGoToPile = ^(e.bases &^ e.covering)
	}
	canCross := e.tops | e.talon
	if e.mode.has(anyRuns) {
		canCross = cardset.All
	}
	for ; cards != 0; cards &= cards - 1 {
		card := cardset.Lowest(cards)
		places := e.destinations(card)
		piles := places & pileFlags
		if canCross&cardset.Of(card) != 0 {
			piles = cardset.LowestOnly(piles)
		}
		piles = (piles | e.crossingDestinations(card)) & cardset.AllIfIn(mayGoToPile, card)
		for places = places&^pileFlags | piles; places != 0; places = withoutLowest(places) {
			dst = append(dst, MoveAction(Card(card), int(lowestPile(places))))
		}
	}
	if e.other != 0 && !e.mustTurnFirst() {
		dst = append(dst, e.other)
	}
	if len(dst) == start {
		return e.board.Legal(dst)
	}
	return dst
}

// mustTurnFirst reports that a card can be turned in the last pass of draw 1. To
// draw first is seldom better, and a network that may do so learns to do it too often.
func (e *lineEnd) mustTurnFirst() bool {
	return e.redeals == 0 && !e.mode.has(drawThree) && (e.toHome|e.toPile)&e.covering != 0
}

func (e *lineEnd) Apply(action env.Action) (reward float64, ends bool) {
	before := e.home
	switch {
	case action == Resign:
		e.end(env.Resigned)
	case action >= Draw:
		return 0, e.draw(action)
	default:
		e.turning = e.move(action)
		e.shows = uint8(inputs.Flag(e.turning < Piles))
		e.findActions()
	}
	if e.forCards {
		reward = float64(cardset.Count(e.home&^before)) / packSize
	} else if e.home == cardset.All {
		reward = 1
	}
	return reward, e.shows > 0 || e.Final()
}

// draw stops short of unseen cards. Through known ones it goes on to the next that might be played.
func (e *lineEnd) draw(action env.Action) (ends bool) {
	if known := e.size - e.unseen; action == Draw && e.afterDraw(e.waste) > known {
		e.shows, e.wanted = e.afterDraw(e.waste)-known, 0
		return true
	}
	if e.wanted == 0 {
		var o outlook
		o.find(&e.board, 0)
		e.wanted = o.later.fits | o.later.due
	}
	e.turnStock(action)
	e.findActions()
	if e.reach&e.wanted != 0 || e.other == 0 {
		e.wanted = 0
	}
	return e.wanted == 0
}

// Forced sends safe cards home, and last one that turns a card. It leaves those
// of the waste in draw 3, where taking one shifts the next pass.
func (e *lineEnd) Forced() (env.Action, bool) {
	if e.wanted != 0 {
		return e.other, true
	}
	cards := e.toHome
	if e.redeals > 0 && e.mode.has(drawThree) {
		cards &= e.tops
	}
	if cards != 0 {
		cards &= e.safeCards()
	}
	if cards&^e.covering != 0 {
		cards &^= e.covering
	}
	return MoveAction(Card(cardset.Lowest(cards)), Foundation), cards != 0
}

// safeCards returns those that no other needs to lie on: any that could is home, or can go there with any on top of it.
func (b *board) safeCards() uint64 {
	waiting := cardset.All &^ (b.home | cardset.NextHome(b.home))
	wanted := cardset.Parents(waiting)
	return ^cardset.Parents(cardset.All&^b.home) | ^(wanted | cardset.Parents(wanted))
}

// CouldWait holds for any step before a card is turned. Before a draw it holds unless the step takes from the waste.
func (e *lineEnd) CouldWait(earlier env.Steppable, last env.Action) bool {
	return last < Draw || e.size == earlier.(*lineEnd).size
}

func (e *lineEnd) CopyFrom(src env.Afterstate) { *e = *src.(*lineEnd) }

// Key leaves out the order of the piles, and with runs=any which of two twins a card lies on.
func (e *lineEnd) Key() uint64 {
	low, middle, high := e.stockWords()
	counts := uint64(e.waste) | uint64(e.redeals)<<8 | uint64(e.shows)<<16
	key := cardset.Hash(cardset.Hash(cardset.Hash(low+counts<<40)+middle)+high) + cardset.Hash(cardset.Hash(e.faceUp)+e.home)
	telling := cardset.All
	if e.mode.has(anyRuns) {
		telling = e.bases
	}
	for pile, up := range e.up[:Piles] {
		key += cardset.Hash(up&telling | uint64(e.down[pile])<<packSize)
	}
	return key
}

func (e *lineEnd) Final() bool { return e.shows == 0 && e.toHome|e.toPile == 0 && e.other == 0 }

func (e *lineEnd) Shows() int { return int(e.shows) }

func (e *lineEnd) Unseen(dst []uint8) []uint8 { return cardset.Append(dst, e.unseenCards()) }

func (e *lineEnd) Bounds() (least, most float64) {
	switch {
	case e.Final():
		return 0, 0
	case e.forCards:
		return float64(cardset.Count(e.cashable()&^e.home)) / packSize, float64(packSize-e.Placed()) / packSize
	case e.isDead():
		return 0, 0
	}
	return 0, 1
}

func (e *lineEnd) isDrawing() bool { return e.shows > 0 && e.turning == Piles }

// cashable returns the cards that are home, or can go there at once whatever shows.
func (e *lineEnd) cashable() uint64 {
	home, tops, waste := e.home, e.tops, e.waste
	if e.isDrawing() {
		waste = 0
	}
	for {
		due := cardset.NextHome(home)
		switch top := cardset.Of(e.lastOf(waste)); {
		case due&top != 0:
			home, waste = home|top, waste-1
		case due&tops != 0:
			home, tops = home|due&tops, tops|e.allUnder(due&tops&^e.bases)
		default:
			return home
		}
	}
}

// isDead reports a card of the last pass's waste that can never leave: it lies above
// a lower card of its suit, and the cards that it could go on are beneath it or home.
func (e *lineEnd) isDead() bool {
	if e.redeals > 0 {
		return false
	}
	var beneath uint64
	for _, card := range e.stock[:e.waste] {
		if beneath&cardset.SuitOf(card)&cardset.Below(card) != 0 && card < firstKing && cardset.Parents(cardset.Of(card))&^(beneath|e.home) == 0 {
			return true
		}
		beneath |= cardset.Of(card)
	}
	return false
}
