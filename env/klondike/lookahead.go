package klondike

import "github.com/patience-rl/patience/env/internal/cardset"

// lookaheadLimits says how far a lookahead goes. It is part of an input set's version.
type lookaheadLimits struct {
	// moves is the most that one search tries, and endgameMoves the same once no card is face down.
	moves, endgameMoves int
	// repeats, unless it is 0, has the search follow only novel positions; see novelty.
	repeats int
}

const (
	maxLookaheadMoves = 400
	turnDepths        = 5
)

// lookaheadResult is what further actions can achieve without a look at a hidden card.
type lookaheadResult struct {
	// turnableAfter[d] holds the covering cards that can first be moved after
	// d more actions. The last entry gathers the deeper ones.
	turnableAfter [turnDepths]uint64
	turnable      uint64
	// playable holds the talon cards that can be played at some point.
	playable uint64
	// home holds the cards that can get to a foundation.
	home uint64
	// reach and tops hold the cards that are in reach, or on top of a pile, at some point.
	reach, tops uint64
	// complete says that every line was followed to its end.
	complete bool
	depth    int
	// spaces has a bit for each pile that is empty at some point.
	spaces uint32
}

// delay counts the actions before a card can be turned, up to turnDepths.
func (o *lookaheadResult) delay() (actions int) {
	for actions < turnDepths && o.turnableAfter[actions] == 0 {
		actions++
	}
	return actions
}

// lookahead is a breadth-first search from the position after each action in turn.
type lookahead struct {
	lookaheadMover
	lookaheadLimits
	novelty novelty
	// queue holds the positions found. Most are never expanded, so each is only
	// a move from its parent until it is.
	queue     [maxLookaheadMoves + 1]found
	positions [maxLookaheadMoves + 1]lookaheadNode
	count     int
	found     lookaheadResult
	// visited is a lossy set, and salt tells one search's entries from another's.
	visited [256]uint32
	salt    uint64
}

// found is a position in the queue.
type found struct {
	toHome, toPile uint64
	// moved and homeward are the card that came from parent, and the same if it
	// went home. They are empty once the position has been worked out.
	moved, homeward uint64
	parent, depth   int
}

// begin readies l for the actions of a board.
func (l *lookahead) begin(b *board, h lookaheadLimits) {
	l.prepare(b)
	l.lookaheadLimits = h
	l.salt, l.visited = 0, [256]uint32{}
}

// isNew records a position, and reports whether it had not been visited.
func (l *lookahead) isNew(faceUp, home, reach uint64) bool {
	key := positionKey(faceUp, home, reach, l.salt)
	slot, check := &l.visited[key>>56], uint32(key>>24)
	isNew := *slot != check
	*slot = check
	return isNew
}

// from searches from a board that is one action from the one that l began with.
func (l *lookahead) from(start *board) *lookaheadResult {
	movesLeft := l.moves
	if start.faceDownCount() == 0 {
		movesLeft = l.endgameMoves
	}
	l.salt += 0x2545f4914f6cdd1d
	l.count, l.found = 0, lookaheadResult{}
	p := &l.positions[0]
	l.load(p, start)
	l.novelty = novelty{}
	l.noteWhole(p, 0, 0, 0)
	for at := 0; at < l.count && movesLeft >= 0; at++ {
		movesLeft = l.expand(at, movesLeft)
	}
	l.found.complete = movesLeft >= 0
	return &l.found
}

// expand tries the moves of a position in the queue, lowest card first and its
// pile before its foundation. It returns the moves left, or -1 if they ran out.
func (l *lookahead) expand(at, movesLeft int) int {
	entry, p := &l.queue[at], &l.positions[at]
	if entry.toHome|entry.toPile == 0 {
		return movesLeft
	}
	if entry.moved != 0 {
		*p = l.positions[entry.parent]
		l.play(p, cardset.Lowest(entry.moved), entry.homeward != 0)
	}
	// A covering run's move to a pile shows a card that cannot be read, and nothing else.
	toHome := entry.toHome
	l.novelty.toHome, l.novelty.toPile = entry.toHome, entry.toPile
	toPile := (l.worthMoving(p, entry.toPile)&^p.covering | toHome&entry.toPile) &^ (toHome & acesAndTwos)
	if l.repeats > 0 {
		// A safe card goes home before anything else is tried.
		safe := safeCards(toHome, p.home, p.talon, l.mode)
		l.novelty.forced = safe != 0
		if safe != 0 {
			toPile, toHome = 0, cardset.LowestOnly(safe)
		}
	}
	for ; toPile|toHome != 0; movesLeft-- {
		if movesLeft == 0 {
			return -1
		}
		moved := cardset.LowestOnly(toPile | toHome)
		homeward := moved &^ toPile
		toPile &^= moved
		toHome &^= homeward
		if p.talon&moved != 0 {
			l.tryFromTalon(p, at, moved, homeward)
		} else {
			l.tryFromTable(p, entry.depth+1, moved, homeward)
		}
	}
	return movesLeft
}

// tryFromTalon works out no more of the next position than the result needs.
func (l *lookahead) tryFromTalon(p *lookaheadNode, at int, moved, homeward uint64) {
	card := cardset.Lowest(moved)
	reach, home, faceUp := l.reachAfter(p, moved, card), p.home|homeward, p.faceUp|moved&^homeward
	if !l.isNew(faceUp, home, reach) {
		return
	}
	entry := &l.queue[l.count]
	entry.moved, entry.homeward, entry.parent, entry.depth = moved, homeward, at, l.queue[at].depth+1
	tops, spaces := p.tops, p.spaces
	if homeward == 0 {
		tops = tops&^p.leftmost(parentsOf[card&63]&tops) | moved
		if moved&cardset.Kings != 0 {
			spaces &= spaces - 1
		}
	}
	l.found.see(home, tops, reach, spaces)
	l.note(l.movable(p, home, faceUp, tops, reach, spaces), p.talon, moved, homeward)
}

func (l *lookahead) tryFromTable(from *lookaheadNode, depth int, moved, homeward uint64) {
	// The key of the commonest moves is known before they are played.
	isSimple := homeward != 0 || from.bases&moved != 0
	if isSimple && !l.isNew(from.faceUp&^homeward, from.home|homeward, from.reach) {
		return
	}
	p := &l.positions[l.count]
	*p = *from
	l.play(p, cardset.Lowest(moved), homeward != 0)
	if isSimple || l.isNew(p.faceUp, p.home, p.reach) {
		l.noteWhole(p, depth, moved, homeward)
	}
}

// noteWhole is note for a position that has been worked out.
func (l *lookahead) noteWhole(p *lookaheadNode, depth int, moved, homeward uint64) {
	entry := &l.queue[l.count]
	entry.moved, entry.depth = 0, depth
	l.found.see(p.home, p.tops, p.reach, p.spaces)
	l.note(l.movable(p, p.home, p.faceUp, p.tops, p.reach, p.spaces), p.talon, moved, homeward)
}

func (o *lookaheadResult) see(home, tops, reach uint64, spaces uint32) {
	o.home |= home
	o.tops |= tops
	o.reach |= reach
	o.spaces |= spaces
}

// note queues the next position, and adds what it offers to the result.
func (l *lookahead) note(m movable, talon, moved, homeward uint64) {
	if l.repeats > 0 && !l.novelty.admits(m, moved, homeward, l.repeats) {
		return
	}
	entry, o := &l.queue[l.count], &l.found
	entry.toHome, entry.toPile = m.toHome, m.toPile
	l.count++
	o.turnableAfter[min(entry.depth, turnDepths-1)] |= m.turning &^ o.turnable
	o.turnable |= m.turning
	o.playable |= (m.toHome | m.toPile) & talon
	o.home |= m.toHome
	o.depth = entry.depth
}
