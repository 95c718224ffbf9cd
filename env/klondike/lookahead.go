package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// The lookahead's limits are part of the feature set's version.
const (
	lookaheadMoves = 40
	// endgameMoves is the limit once no card is face down.
	endgameMoves = 12
	turnDepths   = 5
)

// outlook is what further actions can achieve without a look at a hidden card.
type outlook struct {
	// turnableAfter[d] holds the covering cards that can first be moved after
	// d more actions. The last entry gathers the deeper ones.
	turnableAfter [turnDepths]uint64
	turnable      uint64
	// playable holds the talon cards that can be played at some point.
	playable uint64
	// home holds the cards that can get to a foundation.
	home uint64
	// complete says that every line was followed to its end.
	complete bool
	depth    int
	emptied  bool
}

// lookahead is the scratch space of a breadth-first search over boards.
type lookahead struct {
	boards [lookaheadMoves + 1]board
	depths [lookaheadMoves + 1]uint8
	// visited is a lossy set, and salt tells one search's entries from another's.
	visited [256]uint32
	salt    uint64
}

// turning returns the covering cards that one action moves away.
func (b *board) turning() uint64 {
	cards := b.toPile | b.toHome
	if !b.mode.has(atomic) {
		cards |= cardset.Parents(b.toPile&b.faceUp&^b.bases) & cardset.NextHome(b.home)
	}
	return cards & b.covering
}

// links returns the cards that would take a covering run, then those that
// would take one of these from the talon, and those one step further.
func (b *board) links() (first, second, third uint64) {
	first = cardset.Parents(b.covering)
	second = cardset.Parents(first & b.talon)
	return first, second, cardset.Parents(second & b.talon)
}

// worthTrying returns the moves to a pile that can open something new.
func (b *board) worthTrying() uint64 {
	// A covering run's move shows a card that cannot be read, and nothing else.
	cards := b.toPile &^ b.covering &^ cardset.Aces
	if b.mode&(freeStock|drawThree) == freeStock {
		// With every card in reach, there is no need to shift the stock.
		targets := cardset.Parents(b.faceUp & (b.bases | cardset.Children(cardset.NextHome(b.home)&b.faceUp)))
		targets |= cardset.Parents(targets & b.talon)
		cards &^= b.talon &^ (targets | cardset.Parents(targets&b.talon))
	}
	return cards
}

// isNew records a board, and reports whether it had not been visited. The
// arrangement of the face-up cards is left out, as it rarely matters.
func (l *lookahead) isNew(b *board) bool {
	key := (b.faceUp*0x9e3779b97f4a7c15 ^ b.home*0xbf58476d1ce4e5b9 ^ b.reach*0x94d049bb133111eb) + l.salt
	key = (key ^ key>>32) * 0xd6e8feb86659fd93
	slot, check := &l.visited[key>>56], uint32(key>>24)
	isNew := *slot != check
	*slot = check
	return isNew
}

// from searches from a board whose actions have been found.
func (l *lookahead) from(start *board) (o outlook) {
	moves := lookaheadMoves
	if start.faceDownCount() == 0 {
		moves = endgameMoves
	}
	l.salt += 0x2545f4914f6cdd1d
	l.boards[0] = *start
	o.note(start, 0)
	for at, count := 0, 1; at < count; at++ {
		b := &l.boards[at]
		for cards := b.toHome | b.worthTrying(); cards != 0; cards &= cards - 1 {
			card := cardset.Lowest(cards)
			for places := b.destinationsToTry(card); places != 0; places &= places - 1 {
				if moves--; moves < 0 {
					return o
				}
				next := &l.boards[count]
				*next = *b
				next.move(env.Action(card)<<3 | env.Action(lowestPile(places)))
				if l.isNew(next) {
					next.findActions()
					l.depths[count] = l.depths[at] + 1
					o.note(next, int(l.depths[count]))
					count++
				}
			}
		}
	}
	o.complete = true
	return o
}

// destinationsToTry keeps the foundation and one pile, as twins serve alike.
func (b *board) destinationsToTry(card uint8) uint64 {
	places := b.destinations(card)
	if card < 8 && places>>63 != 0 {
		return 1 << 63 // no card needs an ace or a two to lie on
	}
	return places&-places | places&(1<<63)
}

func (o *outlook) note(b *board, depth int) {
	turning := b.turning()
	o.turnableAfter[min(depth, turnDepths-1)] |= turning &^ o.turnable
	o.turnable |= turning
	o.playable |= (b.toHome | b.toPile) & b.talon
	o.home |= b.home | b.toHome
	o.emptied = o.emptied || b.pilesWanting(kingClass) != 0
	o.depth = depth
}
