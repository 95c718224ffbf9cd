package env

import (
	"slices"

	"github.com/patience-rl/patience/env/internal/seen"
)

// Steppable is an Afterstate that can also stand in the middle of a line, which is all that [NewLister] needs.
type Steppable interface {
	Afterstate
	// Read starts from a view.
	Read(view View)
	// Show goes on from the end of a line: so many cards as it Shows prove to be these.
	Show(cards []uint8)
	// Legal appends the legal actions. It may leave out one that another is sure to equal.
	Legal(dst []Action) []Action
	// Apply takes any legal action, but stops short of showing a card. It says whether that ends the line, or the game.
	Apply(action Action) (reward float64, ends bool)
}

// Pruner is a Steppable that can spare the lister many more lines.
type Pruner interface {
	// Forced returns a legal action that is as good as any, if one is.
	Forced() (action Action, found bool)
	// CouldWait reports whether the step from an earlier position to this one could
	// as well be taken after last, an action that ends a line in both.
	CouldWait(earlier Steppable, last Action) bool
}

// NewLister returns a Lister that tries every action, breadth first, and merges
// the lines that have the same Key. Of those that end the game it keeps the best.
func NewLister(newPosition func() Steppable) Lister {
	return &lister{newPosition: newPosition, root: newPosition(), final: node{position: newPosition()}, replayed: newPosition()}
}

type lister struct {
	newPosition    func() Steppable
	root, replayed Steppable

	// The first count nodes are this listing's. The others keep their memory.
	nodes []node
	count int32
	// known has each node's number plus 1, by its Key and whether it ends a line.
	known seen.Table
	// exits are the steps that end a line, in the order of their nodes, and steps all others.
	exits, steps []step
	// final is the best line that ends the game, if it is reached, and isBest says that none can beat it.
	final           node
	reached, isBest bool
	lines           []*node

	legal []Action
	stack []int32
}

// A position with no line in sight is searched so many times further for the best end to the game.
const endgameFactor = 20

type node struct {
	position Steppable
	reward   float64
	// parent and action say how it was first reached. The root has no parent.
	parent              int32
	action              Action
	ends, isDropped     bool
	firstExit, lastExit int32
}

// step is an action, and any forced ones after it.
type step struct {
	from, to int32
	action   Action
}

func (l *lister) List(view View, positions int) int {
	l.root.Read(view)
	return l.list(positions)
}

func (l *lister) ListAfter(end Afterstate, cards []uint8, positions int) int {
	l.root.CopyFrom(end)
	l.root.Show(cards)
	return l.list(positions)
}

func (l *lister) list(positions int) int {
	l.count, l.exits, l.steps, l.reached, l.isBest = 0, l.exits[:0], l.steps[:0], false, false
	l.known.Reset()
	first := l.spareNode(l.root)
	first.parent, first.ends = -1, first.position.Final()
	first.force(nil)
	l.add(first)
	at := int32(0)
	for ; at < l.count && (at == 0 || int(l.count) < positions) && !l.isBest; at++ {
		l.expand(at)
	}
	if len(l.exits) == 0 {
		l.goDeep(at, min(endgameFactor*positions, MaxPositions))
	}
	l.gather()
	return len(l.lines)
}

// goDeep goes on depth first from the nodes that are left, until a line shows a card.
func (l *lister) goDeep(left int32, positions int) {
	l.stack = l.stack[:0]
	for len(l.exits) == 0 && !l.isBest && (int(l.count) < positions || !l.reached) {
		for at := l.count - 1; at >= left; at-- {
			l.stack = append(l.stack, at)
		}
		if len(l.stack) == 0 {
			return
		}
		at := l.stack[len(l.stack)-1]
		l.stack, left = l.stack[:len(l.stack)-1], l.count
		l.expand(at)
	}
}

// spareNode returns the node after the last, with a copy of a position.
func (l *lister) spareNode(position Steppable) *node {
	if int(l.count) == len(l.nodes) {
		l.nodes = append(l.nodes, node{position: l.newPosition()})
	}
	n := &l.nodes[l.count]
	*n = node{position: n.position}
	n.position.CopyFrom(position)
	return n
}

func (n *node) apply(action Action) {
	reward, ends := n.position.Apply(action)
	n.reward, n.ends = n.reward+reward, ends
}

// force takes any forced actions, and appends them to a record that is not nil.
func (n *node) force(record *[]Action) {
	for pruner, ok := n.position.(Pruner); ok && !n.ends; {
		action, found := pruner.Forced()
		if !found {
			return
		}
		n.apply(action)
		if record != nil {
			*record = append(*record, action)
		}
	}
}

func (l *lister) expand(at int32) {
	from := l.nodes[at]
	if from.ends {
		return
	}
	l.legal = from.position.Legal(l.legal[:0])
	firstExit := len(l.exits)
	for _, action := range l.legal {
		n := l.spareNode(from.position)
		n.parent, n.action, n.reward = at, action, from.reward
		n.apply(action)
		n.force(nil)
		switch to := l.add(n); {
		case to < 0:
		case l.nodes[to].ends:
			l.exits = append(l.exits, step{at, to, action})
		default:
			l.steps = append(l.steps, step{at, to, action})
		}
	}
	l.nodes[at].firstExit, l.nodes[at].lastExit = int32(firstExit), int32(len(l.exits))
}

// add keeps the spare node unless its position is known, and returns its number, or -1 if the game has ended.
func (l *lister) add(n *node) int32 {
	if n.ends && n.position.Final() {
		l.offerFinal(n)
		return -1
	}
	var tag uint32
	if n.ends {
		tag = 1
	}
	entry := l.known.Find(n.position.Key(), tag)
	if entry.Value() == 0 {
		l.count++
		entry.Set(uint32(l.count))
	}
	return int32(entry.Value()) - 1
}

func (l *lister) offerFinal(n *node) {
	const rounding = 1e-9
	if !l.reached || n.reward > l.final.reward+rounding {
		l.final, *n = *n, l.final
		_, most := l.root.Bounds()
		l.reached, l.isBest = true, l.final.reward > most-rounding
	}
}

// gather lists the ends in the order found, but for those with a step that could wait.
func (l *lister) gather() {
	l.lines = l.lines[:0]
	if !l.isBest {
		l.dropHasty()
		for i := range l.nodes[:l.count] {
			if n := &l.nodes[i]; n.ends && !n.isDropped {
				l.lines = append(l.lines, n)
			}
		}
	}
	if l.reached {
		l.lines = append(l.lines, &l.final)
	}
}

func (l *lister) dropHasty() {
	if _, ok := l.root.(Pruner); !ok {
		return
	}
	for _, s := range l.steps {
		from, to := &l.nodes[s.from], &l.nodes[s.to]
		for _, exit := range l.exits[to.firstExit:to.lastExit] {
			wasOpen := slices.ContainsFunc(l.exits[from.firstExit:from.lastExit], func(earlier step) bool {
				return earlier.action == exit.action && earlier.to != exit.to
			})
			if wasOpen && to.position.(Pruner).CouldWait(from.position, exit.action) {
				l.nodes[exit.to].isDropped = true
			}
		}
	}
}

func (l *lister) End(dst Afterstate, i int) float64 {
	dst.CopyFrom(l.lines[i].position)
	return l.lines[i].reward
}

func (l *lister) Actions(dst []Action, i int) []Action {
	l.replayed.CopyFrom(l.root)
	l.replay(&dst, &node{position: l.replayed, ends: l.root.Final()}, l.lines[i])
	return dst
}

func (l *lister) Step(dst Afterstate, view View, action Action) bool {
	position := dst.(Steppable)
	position.Read(view)
	_, ends := position.Apply(action)
	return ends && position.Shows() > 0
}

// replay takes the way to a node again, for the sake of its forced actions.
func (l *lister) replay(record *[]Action, walker, goal *node) {
	if goal.parent >= 0 {
		l.replay(record, walker, &l.nodes[goal.parent])
		walker.apply(goal.action)
		*record = append(*record, goal.action)
	}
	walker.force(record)
}
