package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/internal/usage"
)

// State is a whole Klondike table. It implements env.State.
type State struct {
	board
	// deal holds the hidden cards where a deal has them: each pile's from
	// pileStart, and the stock's unseen ones at the end.
	deal  [packSize]uint8
	steps uint32
	game  *Game
}

// pileStart returns the place in a deal of a pile's bottom card.
func pileStart(pile uint8) uint8 { return pile * (pile + 1) / 2 }

var unknownStock = func() (stock [stockRoom]uint8) {
	for i := range stock {
		stock[i] = uint8(Unknown)
	}
	return stock
}()

// Reset lays out a deal: pile 1, pile 2 from the bottom, and so on, then the
// stock in the order drawn. It also takes a position.
func (s *State) Reset(deal env.Deal) error {
	if len(deal) == positionLength {
		return s.SetTable(tableOf(deal))
	}
	if err := deal.Check(packSize); err != nil {
		return err
	}
	s.deal, s.steps = [packSize]uint8(deal), 0
	s.board = board{
		mode: s.mode, redeals: s.game.rules.redeals(), down: [Piles + 1]uint8{0, 1, 2, 3, 4, 5, 6},
		stock: unknownStock, size: stockSize, unseen: stockSize,
	}
	for pile := range uint8(Piles) {
		top := s.deal[pileStart(pile)+pile]
		s.up[pile] = cardset.Of(top)
		s.faceUp |= cardset.Of(top)
		s.wants |= uint64(classWanted[top&63]) << (8 * pile)
	}
	s.tops, s.bases, s.covering = s.faceUp, s.faceUp, s.faceUp^s.up[0]
	if s.mode.has(freeStock | openView) {
		s.showStock(stockSize)
	}
	s.settle()
	return nil
}

// showStock makes the first n cards of the talon known.
func (s *State) showStock(n uint8) {
	if known := s.size - s.unseen; known < n {
		shown := s.deal[packSize-s.unseen:][:n-known]
		copy(s.stock[known:], shown)
		talon := s.talon
		for _, card := range shown {
			talon |= cardset.Of(card)
		}
		s.talon, s.unseen = talon, s.size-n
	}
	s.findReach()
}

// Apply takes an action. An illegal one is an error and changes nothing.
func (s *State) Apply(action env.Action) (float64, error) {
	if !s.isLegal(action) {
		return 0, usage.Errorf("%w %d; the legal ones are %v", env.ErrIllegalAction, action, s.Legal(nil))
	}
	before := s.home
	s.steps++
	switch {
	case action < Draw:
		if pile := s.move(action); pile < Piles {
			s.down[pile]--
			s.setPile(pile, cardset.Of(s.deal[pileStart(pile)+s.down[pile]]))
		}
	case action == Resign:
		s.end(env.Resigned)
		return 0, nil
	default:
		s.turnStock(action)
		s.showStock(s.waste)
	}
	s.settle()
	if s.game.rules.RewardCards {
		return float64(s.Placed()-cardset.Count(before)) / packSize, nil
	}
	if s.status == env.Won {
		return 1, nil
	}
	return 0, nil
}

// settle finds the legal actions, and ends the episode if it is over.
func (s *State) settle() {
	s.findActions()
	switch {
	case s.home == cardset.All:
		s.end(env.Won)
	case s.toHome|s.toPile == 0 && s.isStuck():
		s.end(env.Stuck)
	case s.toHome|s.toPile == 0 && s.other == 0:
		s.other = Resign
	case s.mode.has(atomic) && int(s.steps) >= s.game.rules.MaxSteps:
		s.end(env.Truncated)
	}
}

// isStuck reports whether a table on which no card can move is lost. An
// opening never is, so that every episode has a step.
func (s *State) isStuck() bool {
	switch {
	case s.isOpening():
		return false
	case s.other == 0:
		return true
	case !s.mode.has(atomic):
		return false
	}
	return s.drawable()&(s.fitting()|cardset.NextHome(s.home)) == 0
}

// drawable returns the cards, seen or not, that drawing and redealing can
// bring to the top of the waste.
func (s *State) drawable() uint64 {
	all := *s
	all.showStock(all.size)
	var cards uint64
	turnFrom := func(waste uint8) {
		for waste < all.size {
			waste = all.afterDraw(waste)
			cards |= cardset.Of(all.stock[waste-1])
		}
	}
	turnFrom(all.waste)
	if all.redeals > 0 {
		turnFrom(0)
	}
	return cards
}

// Status says whether the episode goes on, or how it ended.
func (s *State) Status() env.Status { return s.status }

// Progress returns the share of the face-down cards that have been turned.
func (s *State) Progress() float64 { return 1 - float64(s.faceDownCount())/faceDown }

// ViewInto overwrites dst, a *View, with what the player knows.
func (s *State) ViewInto(dst env.View) {
	view := dst.(*View)
	view.board = s.board
	if s.mode.has(atomic) {
		view.steps = s.steps
	}
	if s.mode.has(openView) {
		view.buried = [dealtToPiles]uint8(s.deal[:])
	}
}

// CopyFrom makes s a copy of src, a *State.
func (s *State) CopyFrom(src env.State) { *s = *src.(*State) }
