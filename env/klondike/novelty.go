package klondike

// maxRepeats is the most that a lookahead's repeats may be.
const maxRepeats = 3

// novelty prunes a lookahead by the idea of width-based planning (Lipovetzky
// and Geffner, 2012). Most positions only combine moves that have nothing to do
// with each other. So a position is followed only if its move has not been made
// before, or makes a card movable that has been made so only a few times.
type novelty struct {
	// stale holds the moves that do not make a position novel: those of the position
	// that is being expanded, and those that have been opened often.
	stale movable
	// here is what could move in that position.
	here movable
	// went holds the cards that some line has moved.
	went movable
	// opened[n] holds the cards whose move has been opened more than n times.
	opened [maxRepeats]movable
}

// turnTo readies n for the positions that follow from one with those moves.
func (n *novelty) turnTo(here movable, repeats int) {
	often := n.opened[repeats-1]
	n.here, n.stale = here, movable{here.toHome | often.toHome, here.toPile | often.toPile}
}

// isNovel reports whether a position is worth following, given its moves and the one that made it.
func (n *novelty) isNovel(m, made movable) bool {
	return m.toHome&^n.stale.toHome|m.toPile&^n.stale.toPile|made.toHome&^n.went.toHome|made.toPile&^n.went.toPile != 0
}

// record notes a novel position.
func (n *novelty) record(m, made movable, repeats int) {
	n.went.toHome |= made.toHome
	n.went.toPile |= made.toPile
	toHome, toPile := m.toHome&^n.here.toHome, m.toPile&^n.here.toPile
	// Each card goes up one level, from the highest that it has reached.
	for i := range n.opened[:repeats] {
		level := &n.opened[i]
		n.stale = movable{n.here.toHome | level.toHome | toHome, n.here.toPile | level.toPile | toPile}
		level.toHome, toHome = level.toHome|toHome, level.toHome&toHome
		level.toPile, toPile = level.toPile|toPile, level.toPile&toPile
	}
}
