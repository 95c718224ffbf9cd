package klondike

// maxRepeats is the most that a lookahead's repeats may be.
const maxRepeats = 3

// novelty prunes a lookahead by the idea of width-based planning (Lipovetzky
// and Geffner, 2012). Most positions only combine moves that have nothing to do
// with each other. So a position is followed only if its move has not been made
// before, or makes a card movable that has been made so only a few times.
type novelty struct {
	// toPile and toHome are what could move in the position that is being expanded.
	toPile, toHome uint64
	// forced says that only one move is tried there, which must then be followed.
	forced bool
	// wentToPile and wentHome hold the cards that some line has moved there.
	wentToPile, wentHome uint64
	// opened[n] holds the cards whose move has been opened more than n times.
	opened [maxRepeats]struct{ toPile, toHome uint64 }
}

// admits records a position, and reports whether it is worth following. The
// first position of a search, which no card moved to, always is.
func (n *novelty) admits(m movable, moved, homeward uint64, repeats int) bool {
	toPile, toHome := m.toPile&^n.toPile, m.toHome&^n.toHome
	often := &n.opened[repeats-1]
	rarelyOpened := toPile&^often.toPile | toHome&^often.toHome
	firstTime := moved&^homeward&^n.wentToPile | homeward&^n.wentHome
	if rarelyOpened|firstTime == 0 {
		return moved == 0 || n.forced
	}
	n.wentToPile |= moved &^ homeward
	n.wentHome |= homeward
	for i := repeats - 1; i > 0; i-- {
		n.opened[i].toPile |= n.opened[i-1].toPile & toPile
		n.opened[i].toHome |= n.opened[i-1].toHome & toHome
	}
	n.opened[0].toPile |= toPile
	n.opened[0].toHome |= toHome
	return true
}
