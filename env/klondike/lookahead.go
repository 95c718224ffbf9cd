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
	// followsAll is set while novelty has no say: at the start, and where only one move is tried.
	followsAll bool
	// queue holds the positions found. Most are never expanded, so each is only
	// a move from its parent until it is.
	queue     [maxLookaheadMoves + 1]found
	positions [maxLookaheadMoves + 1]lookaheadNode
	count     int
	// at is the position that is being expanded, and depth that of those which follow it.
	at, depth int
	found     lookaheadResult
	// visited is a lossy set, and salt tells one search's entries from another's.
	visited [256]uint32
	salt    uint64
}

// found is a position in the queue.
type found struct {
	movable
	// made is the talon card that came from parent, under where it went, and reach what
	// is in reach after it. made is empty once the position has been worked out.
	made          movable
	reach         uint64
	parent, depth int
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
	l.novelty, l.followsAll, l.at, l.depth = novelty{}, true, 0, 0
	l.note(p, p.home, p.faceUp, p.tops, p.reach, p.spaces, movable{})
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
	if taken := entry.made.toHome | entry.made.toPile; taken != 0 {
		l.playFromTalon(p, &l.positions[entry.parent], taken, entry.made.toHome != 0, entry.reach)
	}
	l.at, l.depth = at, entry.depth+1
	worthMoving := entry.toPile &^ cardset.Aces
	if l.drawsAny != 0 {
		worthMoving &^= p.idleInTalon()
	}
	// A covering run's move to a pile shows a card that cannot be read, and nothing else.
	toHome := entry.toHome
	toPile := (worthMoving&^p.covering | toHome&entry.toPile) &^ (toHome & acesAndTwos)
	if l.repeats > 0 {
		l.novelty.turnTo(entry.movable, l.repeats)
		// A safe card goes home before anything else is tried.
		safe := safeCards(toHome, p.home, p.talon, l.mode)
		l.followsAll = safe != 0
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
			l.tryFromTalon(p, moved, homeward)
		} else {
			l.tryFromTable(p, moved, homeward)
		}
	}
	return movesLeft
}

// tryFromTalon works out no more of the next position than the result needs.
func (l *lookahead) tryFromTalon(p *lookaheadNode, moved, homeward uint64) {
	card := &l.inTalon[slotOf(moved)]
	wasteTop := l.lastOf(p.places & card.before)
	reach := (wasteTop | p.byThreesAfter(moved, card.later)&l.drawsThrees | p.always) &^ moved
	onPile := moved &^ homeward
	home, faceUp := p.home|homeward, p.faceUp|onPile
	parents, spaces := card.parents&p.tops&allIfAny(onPile), p.spaces
	// Which of two twins is covered matters here only if one of them can go home.
	covered := cardset.LowestOnly(parents)
	if parents&cardset.NextHome(home) != 0 {
		covered = parents & p.up[p.leftmostPile(parents)&7]
	}
	if onPile&cardset.Kings != 0 {
		spaces &= spaces - 1
	}
	if tops := p.tops&^covered | onPile; l.isNew(faceUp, home, reach) {
		l.note(p, home, faceUp, tops, reach, spaces, movable{homeward, onPile})
	}
}

func (l *lookahead) tryFromTable(from *lookaheadNode, moved, homeward uint64) {
	// The key of the commonest moves is known before they are played.
	isSimple := homeward != 0 || from.bases&moved != 0
	if isSimple && !l.isNew(from.faceUp&^homeward, from.home|homeward, from.reach) {
		return
	}
	p := &l.positions[l.count]
	*p = *from
	l.playFromTable(p, cardset.Lowest(moved), homeward != 0)
	if isSimple || l.isNew(p.faceUp, p.home, p.reach) {
		l.note(p, p.home, p.faceUp, p.tops, p.reach, p.spaces, movable{homeward, moved &^ homeward})
	}
}

// note adds what the next position offers to the result, and queues it if it is worth
// following. It is p, but with the given sets in place of p's own. Its moves are
// those of board.findActions.
func (l *lookahead) note(p *lookaheadNode, home, faceUp, tops, reach uint64, spaces uint32, made movable) {
	o := &l.found
	o.home, o.tops, o.reach, o.spaces = o.home|home, o.tops|tops, o.reach|reach, o.spaces|spaces

	next, fitting := cardset.NextHome(home), cardset.Children(tops)
	if spaces != 0 {
		fitting |= cardset.Kings
	}
	var liftable, splitting uint64
	if l.mode.has(atomic) {
		liftable = faceUp&(l.splitsRuns|cardset.Kings) | tops | p.bases | cardset.HomeTops(home)&allIf(l.mode.has(mayReturn))
	} else {
		splitting = cardset.Children(next&faceUp&^tops) & fitting & (faceUp&l.splitsRuns | tops) &^ p.bases
		liftable = p.covering | p.bases&^cardset.Kings | splitting
	}
	m := movable{next & (tops | reach), fitting & (liftable | reach)}
	if l.repeats > 0 && l.novelty.isNovel(m, made) {
		l.novelty.record(m, made, l.repeats)
	} else if !l.followsAll {
		return
	}

	entry := &l.queue[l.count]
	l.count++
	entry.movable, entry.made = m, movable{made.toHome & p.talon, made.toPile & p.talon}
	entry.reach, entry.parent, entry.depth = reach, l.at, l.depth
	// turning holds the covering cards that one action moves away.
	turning := (cardset.Parents(splitting)&next | m.toPile | m.toHome) & p.covering
	o.turnableAfter[min(l.depth, turnDepths-1)] |= turning &^ o.turnable
	o.turnable |= turning
	o.playable |= (m.toHome | m.toPile) & p.talon
	o.home |= m.toHome
	o.depth = l.depth
}
