package metro

import (
	"math/bits"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
)

const drawSize = 3

// position is a table of Metro Solo, but for the cards of its Playing Pile.
type position struct {
	// takes has, for each Stacking Pile, the set of cards that may go on it.
	takes            [metro.Piles]uint64
	unplaced, unseen uint64
	playing, stock   int
	// pileKey is a hash of the Playing Pile's known cards and their places.
	pileKey uint64
}

// Endgame works out the exact chance of a win for a player who cannot see the
// hidden cards, once few are left. It is expectimax: the best of the player's
// actions, and the mean over every card that may be turned. It serves one goroutine.
type Endgame struct {
	matches  [metro.PackSize]uint64
	optional bool
	table    metro.Table
	// known remembers chances by a position's key. A newer one may take an older one's place.
	known []entry
}

type entry struct {
	key    uint64
	chance float64
}

// playingPile holds the Playing Pile from its bottom.
type playingPile [metro.PackSize]metro.Card

// NewEndgame returns a solver that takes 4 MB.
func NewEndgame(game *metro.Game) *Endgame {
	e := &Endgame{optional: game.Rules().OptionalPlay, known: make([]entry, 1<<18)}
	for card := range metro.Card(metro.PackSize) {
		e.matches[card] = game.Matches(card)
	}
	return e
}

// IsQuick reports whether the cards that have been seen, and not yet placed, are few enough.
func (e *Endgame) IsQuick(view env.View) bool {
	const mostUnplaced = 15
	view.(*metro.View).Table(&e.table)
	return bits.OnesCount64(e.table.Unplaced) <= mostUnplaced
}

// Chance returns the chance of a win after a legal action, with the best play.
func (e *Endgame) Chance(view env.View, action env.Action) float64 {
	view.(*metro.View).Table(&e.table)
	t := &e.table
	p := position{unplaced: t.Unplaced, unseen: t.Unplaced, playing: len(t.Playing), stock: len(t.Stock)}
	for pile, top := range t.Tops {
		p.takes[pile] = e.matches[top]
	}
	var pile playingPile
	for place, card := range t.Playing {
		pile[place] = card
		if card != metro.Unknown {
			p.unseen &^= 1 << card
			p.pileKey ^= placeKey(place, card)
		}
	}
	if action == metro.Draw {
		return e.afterDraw(p, &pile)
	}
	return e.afterPlay(p, &pile, int(action))
}

func mix(x uint64) uint64 {
	x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return x ^ x>>32
}

func placeKey(place int, card metro.Card) uint64 { return mix(uint64(place+1)<<8 | uint64(card)) }

// key leaves out the order of the Stacking Piles, and all of a top but the cards that it still takes.
func (p *position) key() uint64 {
	key := mix(p.unplaced^uint64(p.playing)<<56) ^ p.pileKey
	for _, takes := range p.takes {
		key += mix(takes&p.unplaced + 1<<60)
	}
	return key
}

func (e *Endgame) afterDraw(p position, pile *playingPile) float64 {
	longer := *pile
	for range drawSize {
		longer[p.playing] = metro.Unknown
		p.playing++
	}
	p.stock -= drawSize
	return e.turn(p, &longer)
}

func (e *Endgame) afterPlay(p position, pile *playingPile, onto int) float64 {
	p.playing--
	card := pile[p.playing]
	p.takes[onto] = e.matches[card]
	p.unplaced &^= 1 << card
	p.pileKey ^= placeKey(p.playing, card)
	return e.turn(p, pile)
}

// turn returns the chance in a position whose top card may still have to be turned.
func (e *Endgame) turn(p position, pile *playingPile) float64 {
	switch {
	case p.unplaced == 0:
		return 1
	case p.playing == 0:
		return e.afterDraw(p, pile)
	}
	key := p.key()
	known := &e.known[key%uint64(len(e.known))]
	if known.key == key {
		return known.chance
	}
	chance, top := 0.0, p.playing-1
	if pile[top] != metro.Unknown {
		chance = e.choose(p, pile)
	} else {
		for cards := p.unseen; cards != 0; cards &= cards - 1 {
			card, turned := metro.Card(bits.TrailingZeros64(cards)), p
			turned.unseen &^= 1 << card
			turned.pileKey ^= placeKey(top, card)
			pile[top] = card
			chance += e.choose(turned, pile)
		}
		pile[top] = metro.Unknown
		chance /= float64(bits.OnesCount64(p.unseen))
	}
	*known = entry{key, chance}
	return chance
}

// choose returns the chance after the best action with a known top card.
func (e *Endgame) choose(p position, pile *playingPile) (best float64) {
	card, fits := pile[p.playing-1], false
	for onto, takes := range p.takes {
		if takes>>card&1 != 0 && best < 1 {
			best, fits = max(best, e.afterPlay(p, pile, onto)), true
		}
	}
	if p.stock > 0 && (!fits || e.optional) && best < 1 {
		best = max(best, e.afterDraw(p, pile))
	}
	return best
}
