package agents

import (
	"math"
	"math/bits"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
)

// metroPlayer plays whenever it can, on the pile that scores highest.
type metroPlayer struct {
	game  *metro.Game
	score func(game *metro.Game, table *metro.Table, pile int) int
	table metro.Table
}

func (p *metroPlayer) Act(view env.View, _ *env.Rand, d *Decision) error {
	v, err := viewAs[*metro.View](view)
	if err != nil {
		return err
	}
	if len(d.Legal) > 1 {
		v.Table(&p.table)
	}
	chooseBest(d, func(action env.Action) int {
		if action == metro.Draw {
			return math.MinInt
		}
		return p.score(p.game, &p.table, int(action))
	})
	return nil
}

func fewestPoints(game *metro.Game, table *metro.Table, pile int) int {
	return -game.Rules().Pack[table.Tops[pile]].Points
}

// coverage counts the unplaced cards that would match a top after the play,
// and breaks ties by those that would match two.
func coverage(game *metro.Game, table *metro.Table, pile int) int {
	card, tops := table.Playing[len(table.Playing)-1], table.Tops
	tops[pile] = card
	var once, twice uint64
	for _, top := range tops {
		twice |= once & game.Matches(top)
		once |= game.Matches(top)
	}
	unplaced := table.Unplaced &^ (1 << card)
	return metro.PackSize*bits.OnesCount64(once&unplaced) + bits.OnesCount64(twice&unplaced)
}
