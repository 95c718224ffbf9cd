package eval

import (
	"math"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/internal/stats"
	"github.com/patience-rl/patience/internal/usage"
)

// LuckFree is a Pair's difference with the luck of the cards taken out of
// every game (value.Luck). It estimates the same number, with less noise.
type LuckFree struct {
	A          string  `json:"a"`
	B          string  `json:"b"`
	Difference float64 `json:"difference"`
	// CI95 and PValue are left out of a shard with too few deals.
	CI95   Interval `json:"ci95,omitzero"`
	PValue *float64 `json:"p_value,omitempty"`
	// Sum and Squares add up each deal's difference in whole luckUnits, so that shards join exactly.
	Sum     int64 `json:"sum"`
	Squares int64 `json:"squares"`
}

const (
	// luckUnit stands for one win.
	luckUnit = 10_000
	// minLuckDeals is the fewest deals on which the normal interval can be trusted.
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
	return e.luck.Digest
}

// addLuckFree counts a game's result less its luck.
func (p *pass) addLuckFree(game *played) {
	if p.repeat == 0 {
		p.luckFree = append(p.luckFree, 0)
	}
	worth := -game.Note.Luck
	if game.Won() {
		worth += luckUnit
	}
	p.luckFree[p.indexOf(&game.Episode)] += worth
}

// luckFreePairs adds up the differences of each player from each later one.
func (e *evaluation) luckFreePairs() (pairs []LuckFree) {
	for i, a := range e.passes {
		for _, b := range e.passes[i+1:] {
			pair := LuckFree{A: a.score.Agent, B: b.score.Agent}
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
	difference, interval, pValue := stats.NormalMean(float64(l.Sum)/luckUnit, float64(l.Squares)/(luckUnit*luckUnit), deals)
	l.Difference, l.CI95, l.PValue = difference, Interval{}, nil
	if deals >= minLuckDeals {
		l.CI95, l.PValue = interval, &pValue
	}
}
