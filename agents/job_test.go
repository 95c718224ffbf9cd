package agents_test

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

// counting chooses by chance and by its count of the game's steps, so it would
// show if a slot got another game's generator or missed a start.
type counting struct{ steps map[int]int }

func (c counting) Act(_ env.View, rng *env.Rand, d *agents.Decision) error {
	if d.Start {
		c.steps[d.Slot] = 0
	}
	c.steps[d.Slot]++
	d.Action = d.Legal[(c.steps[d.Slot]+rng.IntN(2))%len(d.Legal)]
	for range d.Legal {
		d.Values = append(d.Values, float32(c.steps[d.Slot]))
	}
	return nil
}

// batched is the twin of counting that takes batches, and notes when one is full.
type batched struct {
	counting
	size    int
	wasFull *atomic.Bool
}

func (b batched) BatchSize() int { return b.size }

func (b batched) ActBatch(questions []agents.Question) error {
	if len(questions) == b.size {
		b.wasFull.Store(true)
	}
	for _, q := range questions {
		if len(questions) > b.size || q.Slot >= b.size {
			return fmt.Errorf("slot %d of %d questions, for batches of %d", q.Slot, len(questions), b.size)
		}
		must.Get(0, b.Act(q.View, q.Rand, q.Decision))
	}
	return nil
}

func gamesOf(t *testing.T, game env.Game, workers int, detail agents.Detail, newAgent func() agents.Agent) (all []agents.Played[struct{}]) {
	t.Helper()
	err := agents.Job[struct{}]{
		Game: game, Player: agents.WithEpsilon(agents.Player{New: newAgent}, 0.1), Deals: env.Test.Deals(5, 300), Seed: 2,
		Workers: workers, Detail: detail,
		Consume: func(games []agents.Played[struct{}]) error {
			all = append(all, games...)
			return nil
		},
	}.Run(t.Context())
	if err != nil || len(all) != 300 {
		t.Fatalf("got %d games, and %v", len(all), err)
	}
	return all
}

func TestABatchedAgentPlaysAsItsTwinDoes(t *testing.T) {
	for name, detail := range map[string]agents.Detail{"metro": agents.KeepEstimates, "klondike-draw3": agents.KeepActions} {
		game := must.Get(games.Parse(name))
		want := gamesOf(t, game, 1, detail, func() agents.Agent { return counting{map[int]int{}} })
		for _, size := range []int{1, 7, 32} {
			for _, workers := range []int{1, 2, 5} {
				var wasFull atomic.Bool
				got := gamesOf(t, game, workers, detail, func() agents.Agent { return batched{counting{map[int]int{}}, size, &wasFull} })
				if !reflect.DeepEqual(got, want) || !wasFull.Load() {
					t.Errorf("%s: batches of %d on %d workers give other games, or were never full", name, size, workers)
				}
			}
		}
	}
}

func TestWaitingChangesNoGame(t *testing.T) {
	game := must.Get(games.Parse("metro"))
	waitingEvery := func(period int) []agents.Played[struct{}] {
		return gamesOf(t, game, 1, agents.KeepActions, func() agents.Agent {
			asked := 0
			return agents.BatchFunc(7, func(questions []agents.Question) error {
				for _, q := range questions {
					asked++
					q.Action, q.Wait = q.Legal[0], asked%period == 0
				}
				return nil
			})
		})
	}
	if !reflect.DeepEqual(waitingEvery(3), waitingEvery(1<<30)) {
		t.Error("an agent that keeps some games waiting plays other games")
	}
}
