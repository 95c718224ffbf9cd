package lines

import (
	"math/bits"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// Lister lists lines. It leaves out those that another is sure to equal: a safe
// card goes home at once, and no line has a move that could wait until the card is seen.
// It keeps its memory between calls, and is not safe for concurrent use.
type Lister struct {
	root Position
	// later and before give the cards that follow a talon card, and the places that precede it.
	later  [64]uint64
	before [64]uint32
	// atPlace holds the talon's cards as sets, from place 1.
	atPlace [32]uint64
	// toHome and toPile are the only moves that can help to uncover a card.
	toHome, toPile uint64

	nodes [env.MaxPositions + 2*64]node
	count uint32
	// slots is a hash table. An entry is a node's number plus the stamp of its listing.
	slots [1 << slotBits]uint32
	stamp uint32
	stack [env.MaxPositions + 2*64]uint16
	ends  []end
}

const (
	slotBits  = 14
	stampUnit = 1 << 16
)

// sets tells the positions of one listing apart.
type sets struct{ up, bases, home, reach uint64 }

// node is a position on the way to a line's end.
type node struct {
	sets
	talon uint64
	// thirds sorts the talon's cards by their place in a group of three.
	thirds [3]uint64
	// toHome and toPile have the cards that can move. The earlier ones could before some move that leads here.
	toHome, toPile           uint64
	earlierHome, earlierPile uint64
	// places has a bit for each of the root's places whose card is still in the talon.
	places uint32
	parent uint16
	move   Move
}

// end is a line: the way to a node, and a last move. A final line has no last move.
type end struct {
	node    uint16
	move    Move
	isFinal bool
}

// List finds the lines of a position, the shortest first, and returns their number. It visits so
// many positions, or more for its first line. If no card can be turned, there is one final line.
func (l *Lister) List(root *Position, positions int) int {
	l.begin(root)
	if root.Covering == 0 {
		l.findEnding(env.MaxPositions)
		return 1
	}
	l.toHome, l.toPile = root.helpful()
	var uncovering uint64
	for at := uint32(0); at < l.count && l.count < env.MaxPositions; at++ {
		uncovering |= (l.nodes[at].toHome | l.nodes[at].toPile) & root.Covering
		if uncovering != 0 && int(l.count) >= positions {
			break
		}
		l.expand(at)
	}
	l.gather(5 + positions/40)
	switch {
	case len(l.ends) > 0:
	case root.ForCards:
		l.begin(root)
		l.findEnding(positions)
	default:
		l.ends = append(l.ends, end{isFinal: true})
	}
	return len(l.ends)
}

func (l *Lister) begin(root *Position) {
	l.root, l.ends, l.count = *root, l.ends[:0], 1
	l.toHome, l.toPile = cardset.All, cardset.All
	if l.stamp += stampUnit; l.stamp == 0 {
		l.slots, l.stamp = [1 << slotBits]uint32{}, stampUnit
	}
	size := cardset.Count(root.Talon)
	first := &l.nodes[0]
	*first = node{sets: sets{root.Up, root.Bases, root.Home, root.Reach}, places: 1<<(size+1) - 2}
	for i := size - 1; i >= 0; i-- {
		card := root.Order[i] & 63
		l.atPlace[i+1], l.before[card], l.later[card] = cardset.Of(card), 1<<(i+1)-1, first.talon
		first.talon |= cardset.Of(card)
		first.thirds[i%3] |= cardset.Of(card)
	}
	first.sets = l.sendSafeHome(first.sets)
	first.talon &^= first.home
	l.findMoves(first)
}

// findEnding looks for the most cards home. It searches depth first, and tries the moves home before the others.
func (l *Lister) findEnding(positions int) {
	l.ends = append(l.ends, end{isFinal: true})
	best := &l.ends[0].node
	for stack := append(l.stack[:0], 0); len(stack) > 0 && int(l.count) < positions; {
		at, firstChild := stack[len(stack)-1], l.count
		if cardset.Count(l.nodes[at].home) > cardset.Count(l.nodes[*best].home) {
			*best = at
		}
		if l.nodes[at].home == cardset.All {
			return
		}
		stack = stack[:len(stack)-1]
		l.expand(uint32(at))
		for child := firstChild; child < l.count; child++ {
			stack = append(stack, uint16(child))
		}
	}
}

// gather makes a line of each move that uncovers a card, and has only just become possible. It keeps so many for each such move.
func (l *Lister) gather(most int) {
	var kept [2][64]int
	keep := func(at uint32, cards uint64, kept *[64]int, home bool) {
		for ; cards != 0; cards &= cards - 1 {
			if card := cardset.Lowest(cards) & 63; kept[card] < most {
				kept[card]++
				l.ends = append(l.ends, end{node: uint16(at), move: Move{card, home}})
			}
		}
	}
	for at := range l.count {
		n := &l.nodes[at]
		keep(at, n.toHome&^n.earlierHome&l.root.Covering, &kept[0], true)
		keep(at, n.toPile&^n.earlierPile&l.root.Covering, &kept[1], false)
	}
}

// findMoves works out a node's moves. If a safe card covers another, sending it home is the only one.
func (l *Lister) findMoves(n *node) {
	open := free(n.up, n.bases)
	fitting := cardset.Children(open)
	if cardset.Count(n.bases) < piles {
		fitting |= cardset.Kings
	}
	n.toHome = cardset.NextHome(n.home) & (open | n.reach)
	n.toPile = fitting & (n.reach | l.root.Covering | n.bases&^cardset.Kings)
	sure := n.toHome & safe(n.home)
	n.toPile &^= sure
	if forced := sure & l.root.Covering; forced != 0 {
		n.toHome, n.toPile = cardset.LowestOnly(forced), 0
	}
}

// expand tries each of a node's moves that uncovers nothing.
func (l *Lister) expand(at uint32) {
	n := &l.nodes[at]
	for cards := n.toPile & l.toPile &^ l.root.Covering; cards != 0; cards &= cards - 1 {
		l.visit(at, Move{cardset.Lowest(cards), false})
	}
	for cards := n.toHome & l.toHome &^ l.root.Covering; cards != 0; cards &= cards - 1 {
		l.visit(at, Move{cardset.Lowest(cards), true})
	}
}

// visit adds the node that a move leads to, unless it is known.
func (l *Lister) visit(from uint32, move Move) {
	parent := &l.nodes[from]
	after := l.play(parent, move)
	hash := after.up*0x9e3779b97f4a7c15 + after.bases*0xd6e8feb86659fd93 + after.home*0xbf58476d1ce4e5b9 + after.reach*0x94d049bb133111eb
	slot := hash >> (64 - slotBits)
	for ; l.slots[slot] >= l.stamp; slot = (slot + 1) % (1 << slotBits) {
		if known := &l.nodes[l.slots[slot]-l.stamp]; known.sets == after {
			known.earlierHome |= parent.toHome
			known.earlierPile |= parent.toPile
			return
		}
	}
	l.slots[slot] = l.stamp + l.count
	n := &l.nodes[l.count]
	l.count++
	n.sets, n.talon = after, parent.talon&^(after.up|after.home)
	n.thirds, n.places = parent.thirds, parent.places
	n.earlierHome, n.earlierPile = parent.toHome, parent.toPile
	n.parent, n.move = uint16(from), move
	if card := move.Card & 63; parent.talon&cardset.Of(card) != 0 {
		// Each later card moves up a place.
		later, t := l.later[card], &parent.thirds
		stays := n.talon &^ later
		n.thirds = [3]uint64{t[0]&stays | t[1]&later, t[1]&stays | t[2]&later, t[2]&stays | t[0]&later}
		n.places ^= l.before[card] + 1
	}
	l.findMoves(n)
}

// play returns the position after a move, and after any safe cards have gone home.
func (l *Lister) play(n *node, move Move) sets {
	s, moved := n.sets, cardset.Of(move.Card)
	if n.talon&moved != 0 {
		s.reach = l.reachAfter(n, move.Card&63)
	}
	s.bases &^= moved
	if !move.Home {
		s.up |= moved
		s.bases |= moved & cardset.Kings
		return s
	}
	s.up &^= moved
	s.home |= moved
	if l.root.ForCards && l.root.Covering&moved != 0 {
		return s // the line ends here, and must not count their reward
	}
	return l.sendSafeHome(s)
}

// sendSafeHome leaves the talon alone in draw 3, where taking a card shifts the rest.
func (l *Lister) sendSafeHome(s sets) sets {
	for {
		loose := s.up &^ l.root.Covering
		if l.root.DrawsOne {
			loose |= s.reach
		}
		cards := cardset.NextHome(s.home) & loose
		if cards != 0 {
			cards &= safe(s.home)
		}
		if cards == 0 {
			return s
		}
		s = sets{s.up &^ cards, s.bases &^ cards, s.home | cards, s.reach &^ cards}
	}
}

// reachAfter returns what is in reach once a talon card has been taken.
func (l *Lister) reachAfter(n *node, card uint8) uint64 {
	taken := cardset.Of(card)
	if l.root.DrawsOne {
		return n.talon &^ taken
	}
	t, later := &n.thirds, l.later[card&63]
	inStep := t[0]&cardset.AllIfIn(t[0], card) | t[1]&cardset.AllIfIn(t[1], card) | t[2]&cardset.AllIfIn(t[2], card)
	wasteTop, last := l.lastOf(n.places&l.before[card&63]), l.lastOf(n.places)
	return (wasteTop | last | (inStep|t[0])&later | t[2]&^later) &^ taken
}

// lastOf returns the card at the highest of some places, or none.
func (l *Lister) lastOf(places uint32) uint64 { return l.atPlace[(bits.Len32(places|1)-1)&31] }

// End sets dst to where the i-th line ends, before its uncovered card is turned, and returns its reward.
func (l *Lister) End(dst *Position, i int) (reward float64) {
	line := l.ends[i]
	n := &l.nodes[line.node]
	s := n.sets
	if !line.isFinal {
		s = l.play(n, line.move)
	}
	*dst = l.root
	dst.Up, dst.Bases, dst.Home, dst.Reach = s.up, s.bases, s.home, s.reach
	dst.IsOver = line.isFinal
	if !line.isFinal {
		dst.Covering &^= cardset.Of(line.move.Card)
	}
	dst.Talon &^= s.up | s.home
	dst.Order = [stockSize]uint8{}
	for from, to, size := 0, 0, cardset.Count(dst.Talon); to < size; from++ {
		dst.Order[to] = l.root.Order[from]
		to += int(cardset.Bit(dst.Talon, dst.Order[to]))
	}
	switch {
	case dst.ForCards:
		return float64(cardset.Count(s.home&^l.root.Home)) / packSize
	case s.home == cardset.All:
		return 1
	}
	return 0
}

// Moves appends the i-th line's moves. After a final one that does not win, the game may have more, which gain nothing.
func (l *Lister) Moves(dst []Move, i int) (_ []Move, isFinal bool) {
	switch line := l.ends[i]; {
	case !line.isFinal:
		return append(l.appendWay(dst, line.node), line.move), false
	case l.root.ForCards || l.nodes[line.node].home == cardset.All:
		return l.appendWay(dst, line.node), true
	}
	return dst, true
}

// appendWay appends the moves that lead to a node, with those of the safe cards.
func (l *Lister) appendWay(dst []Move, at uint16) []Move {
	n := &l.nodes[at]
	sent := n.home &^ l.root.Home
	if at > 0 {
		dst = append(l.appendWay(dst, n.parent), n.move)
		sent &^= l.nodes[n.parent].home | cardset.Of(n.move.Card)
	}
	for ; sent != 0; sent &= sent - 1 {
		dst = append(dst, Move{cardset.Lowest(sent), true})
	}
	return dst
}

// RanOut reports whether the last listing reached env.MaxPositions, and so may have missed any line.
func (l *Lister) RanOut() bool { return l.count >= env.MaxPositions }
