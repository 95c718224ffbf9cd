package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
	"github.com/patience-rl/patience/internal/usage"
)

// Afterstates implements env.Afterstater.
func (g *Game) Afterstates() (env.Afterstates, error) {
	if g.rules.Open {
		return env.Afterstates{}, usage.Errorf("%s has no afterstates, as no card is hidden; leave out view=open", g.spec.Name)
	}
	newPosition := func() env.Steppable { return &lineEnd{board: board{game: g}} }
	return env.Afterstates{
		InputSet:      afterstateInputs,
		NewAfterstate: func() env.Afterstate { return newPosition() },
		NewLister:     func() env.Lister { return env.NewLister(newPosition) },
	}, nil
}

// lineEnd is a board whose top card may wait to be turned. It implements env.Steppable.
type lineEnd struct {
	board
	unseen uint64
	// pileKey stands for the known cards of the Playing Pile, and their places.
	pileKey uint64
}

func placeKey(place, card uint8) uint64 { return cardset.Hash(1<<62 | uint64(place)<<8 | uint64(card)) }

func (a *lineEnd) Read(view env.View) {
	game := a.game // the view's may have another reward
	*a = lineEnd{board: view.(*View).board}
	a.game, a.unseen = game, a.unseenCards()
	for places := a.known; places != 0; places &= places - 1 {
		place := cardset.Lowest(places)
		a.pileKey ^= placeKey(place, a.seen[place])
	}
}

func (a *lineEnd) Show(cards []uint8) {
	a.turn(cards[0])
	a.unseen &^= cardBit(cards[0])
	a.pileKey ^= placeKey(a.playing-1, cards[0])
	a.findActions(a.top())
}

func (a *lineEnd) Apply(action env.Action) (reward float64, ends bool) {
	if action == Draw {
		a.draw()
		return 0, true
	}
	card := a.top()
	a.place(card, action)
	a.pileKey ^= placeKey(a.playing, card)
	if a.Shows() > 0 {
		return a.rewardOfPlacing(), true
	}
	a.findActions(a.top())
	return a.rewardOfPlacing(), a.Final()
}

func (a *lineEnd) CopyFrom(src env.Afterstate) { *a = *src.(*lineEnd) }

// Key leaves out the order of the Stacking Piles, and all of a top but the cards that it still takes.
func (a *lineEnd) Key() uint64 {
	key := cardset.Hash(a.stacked|uint64(a.playing)<<PackSize|1<<63) ^ a.pileKey
	for _, top := range a.tops {
		key += cardset.Hash(a.game.matches[top&63] &^ a.stacked)
	}
	return key
}

func (a *lineEnd) Final() bool { return a.status != env.Playing }

func (a *lineEnd) Bounds() (least, most float64) {
	switch {
	case a.Final():
		return 0, 0
	case a.game.rules.RewardCards:
		return 0, float64(a.playing+a.stock) / stockSize
	}
	return 0, 1
}

func (a *lineEnd) Shows() int { return inputs.Flag(a.playing > 0 && a.top() == uint8(Unknown)) }

func (a *lineEnd) Unseen(dst []uint8) []uint8 { return cardset.Append(dst, a.unseen) }
