package value

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike/lines"
)

// Luck measures how kind a game's turned cards were, on one goroutine.
//
// A card's luck is the chance of a win once it is seen, less the mean of that
// chance over all cards that it might have been. For a player who could not see
// it, in a uniformly shuffled deal, that has mean 0 however wrong the network is.
type Luck struct {
	ranker  *Ranker
	speller *lines.Speller
	state   env.State
	view    env.View
	unseen  []uint8
}

// NewLuck returns one for a game that passes lines.Check.
func (n *Network) NewLuck(game env.Game) *Luck {
	return &Luck{ranker: n.NewRanker(), speller: lines.NewSpeller(game), state: game.NewState(), view: game.NewView()}
}

const (
	luckPositions = 60
	// Beyond these log-odds there is too little luck to be worth measuring.
	decided = 5
)

// Of returns the sum of the luck of the cards that a game turned.
func (l *Luck) Of(deal env.Deal, actions []env.Action) (sum float64, err error) {
	state := l.state
	if err := state.Reset(deal); err != nil {
		return 0, err
	}
	state.ViewInto(l.view)
	l.unseen = l.speller.Read(l.view).AppendUnseen(l.unseen[:0])
	for _, action := range actions {
		if _, err := state.Apply(action); err != nil {
			return 0, err
		}
		state.ViewInto(l.view)
		position := l.speller.Read(l.view)
		for i, card := range l.unseen {
			if position.Unseen()>>card&1 == 0 {
				position.Unturn(card)
				sum += l.ofCard(position, card)
				l.unseen = append(l.unseen[:i], l.unseen[i+1:]...)
				break
			}
		}
	}
	return sum, nil
}

func (l *Luck) ofCard(end *lines.Position, turned uint8) (luck float64) {
	if logit := l.ranker.Logit(end); max(logit, -logit) > decided {
		return 0
	}
	for _, card := range l.unseen {
		chance := l.ranker.ChanceAfter(end, card, Width(luckPositions))
		if luck -= chance / float64(len(l.unseen)); card == turned {
			luck += chance
		}
	}
	return luck
}
