package eval

import (
	"math"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/stats"
	"github.com/patience-rl/patience/internal/usage"
)

// LuckFree is a Pair's difference with the luck of the cards taken out of
// every game (value.Luck). It estimates the same number, with less noise.
type LuckFree struct {
	A string `json:"a"`
	B string `json:"b"`
	// OfCards says that it is of the scores, in cards, as it is where they are the reward.
	OfCards    bool    `json:"of_cards,omitempty"`
	Difference float64 `json:"difference"`
	// CI95 and PValue are left out of a shard with too few deals.
	CI95   Interval `json:"ci95,omitzero"`
	PValue *float64 `json:"p_value,omitempty"`
	// Sum and Squares add up each deal's difference in whole luckUnits, so that shards join exactly.
	Sum     int64 `json:"sum"`
	Squares int64 `json:"squares"`
}

const (
	// luckUnit stands for one win, or one card.
	luckUnit = 10_000
	// minLuckDeals is the fewest deals on which the interval can be trusted, as a few games hold most of the variance.
	minLuckDeals = 100
)

// luckNetwork returns the network that measures luck, if the hidden cards are truly left to chance.
func luckNetwork(c Config) (*value.Model, error) {
	file, err := catalog.ShippedValue(c.Game)
	switch {
	case err != nil:
		return nil, usage.Errorf("`luck`: %w", err)
	case len(c.Players) < 2:
		return nil, usage.Errorf("`luck` compares agents; give at least two")
	case c.Deals.Split() == "":
		return nil, usage.Errorf("`luck` needs hidden cards that lie at random, so not a list of deals or positions, which may have been chosen")
	case c.Deals.Len() < minLuckDeals:
		return nil, usage.Errorf("`luck` needs at least %d deals for its interval", minLuckDeals)
	}
	model, err := file.Model(c.Game)
	return &model, err
}

func (e *evaluation) luckDigest() string {
	if e.luck == nil {
		return ""
	}
	if e.scale.Cards {
		return result.Digest(e.luck.Digest, "cards") // earlier releases took the luck out of wins in every game
	}
	return e.luck.Digest
}

// newLuckMeter returns one worker's function for a game's luck, in luckUnits.
func (e *evaluation) newLuckMeter() func(env.Deal, []env.Action) (int32, error) {
	if !e.Luck {
		return func(env.Deal, []env.Action) (int32, error) { return 0, nil }
	}
	meter, units := e.luck.NewLuck(), luckUnit
	if e.scale.Cards {
		units *= e.scale.Total // the meter's unit is the reward's, which is then all the cards
	}
	return func(deal env.Deal, actions []env.Action) (int32, error) {
		luck, err := meter.Of(deal, actions)
		return int32(math.RoundToEven(luck * float64(units))), err
	}
}

// addLuckFree counts a game's result less its luck.
func (p *pass) addLuckFree(game *played) {
	if p.repeat == 0 {
		p.luckFree = append(p.luckFree, 0)
	}
	worth := -int64(game.Note.Luck)
	if p.scale.Cards {
		worth += luckUnit * int64(game.Placed)
	} else if game.Won() {
		worth += luckUnit
	}
	p.luckFree[p.indexOf(&game.Episode)] += worth
}

// luckFreePairs adds up the differences of each player from each later one.
func (e *evaluation) luckFreePairs() (pairs []LuckFree) {
	for i, a := range e.passes {
		for _, b := range e.passes[i+1:] {
			pair := LuckFree{A: a.score.Agent, B: b.score.Agent, OfCards: e.scale.Cards}
			for deal := range a.luckFree {
				lead := int64(math.RoundToEven(float64(a.luckFree[deal]-b.luckFree[deal]) / float64(max(e.Repeats, 1))))
				pair.add(LuckFree{Sum: lead, Squares: lead * lead})
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func (l *LuckFree) add(more LuckFree) { l.Sum, l.Squares = l.Sum+more.Sum, l.Squares+more.Squares }

func (l *LuckFree) setFigures(deals int) {
	difference, interval, pValue := stats.StudentMean(float64(l.Sum)/luckUnit, float64(l.Squares)/(luckUnit*luckUnit), deals)
	l.Difference, l.CI95, l.PValue = difference, Interval{}, nil
	if deals >= minLuckDeals {
		l.CI95, l.PValue = interval, &pValue
	}
}
