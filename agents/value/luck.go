package value

import "github.com/patience-rl/patience/env"

// Luck measures how kind the cards were that a game showed, on one goroutine.
//
// A card's luck is the reward to come once it is seen, less the mean of that over all
// cards that it might have been. For a player who could not see it, in a uniformly
// shuffled deal, that has mean 0 however wrong the model is.
type Luck struct {
	ranker   *Ranker
	outcomes Outcomes
	end      Line
	state    env.State
	view     env.View
}

// NewLuck returns one for the model's game.
func (m Model) NewLuck() *Luck {
	ranker := m.NewRanker()
	return &Luck{ranker: ranker, end: ranker.NewLine(), state: m.Game.NewState(), view: m.Game.NewView()}
}

const (
	luckPositions = 60
	// Below this Openness there is too little luck to be worth measuring.
	leastOpenness = 0.08
)

// Of returns the sum of the luck of the cards that a game showed, in units of its reward.
func (l *Luck) Of(deal env.Deal, actions []env.Action) (sum float64, _ error) {
	if err := l.state.Reset(deal); err != nil {
		return 0, err
	}
	l.state.ViewInto(l.view)
	for _, action := range actions {
		if _, err := l.state.Apply(action); err != nil {
			return 0, err
		}
		shows := l.ranker.Step(l.end.End, l.view, action)
		l.state.ViewInto(l.view)
		if shows && !l.end.IsDecided() {
			luck, err := l.ofShown()
			if err != nil {
				return 0, err
			}
			sum += luck
		}
	}
	return sum, nil
}

func (l *Luck) ofShown() (float64, error) {
	r := l.ranker
	if err := r.evaluate(r.values[:1], []env.Afterstate{l.end.End}); err != nil {
		return 0, err
	}
	l.end.Value = r.values[0]
	if Openness(&l.end) < leastOpenness {
		return 0, nil
	}
	rng := env.NewRand(l.end.End.Key())
	if err := l.outcomes.Find(r, []*Line{&l.end}, luckPositions, &rng); err != nil || l.state.Status() != env.Playing {
		return -l.outcomes.Mean(0), err
	}
	lines, err := r.RankAlone(r.List(l.view, luckPositions), true)
	return lines[Best(lines)].Value - l.outcomes.Mean(0), err
}
