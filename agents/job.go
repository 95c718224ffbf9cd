package agents

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Job plays one player on many deals, on all workers, and hands the games over
// in the deals' order. Evaluation, export and verification all play through it,
// whether an agent takes one position at a time or a batch.
//
// N is what a worker notes of each game beside its record, such as the solver's verdicts.
type Job[N any] struct {
	Game    env.Game
	Player  Player
	Deals   env.Deals
	Seed    uint64
	Workers int
	Detail  Detail
	// Follow, if set, gives the actions to take on a deal of that number in place of the agent's
	// own, which the episode then holds. With nil the deal is not played, and its episode is empty.
	Follow func(number int64) []env.Action
	// Cores, if set, holds a token for each goroutine that is at work.
	Cores chan struct{}
	// Journal, if set, keeps each game as it ends. One that it has already is not played again.
	Journal *result.Journal[Played[N]]

	// NewAnnotator, if set, is called once for each worker.
	NewAnnotator func(ctx context.Context) Annotator[N]
	// Consume gets consecutive games, on the caller's goroutine. It may keep them, but not their slice.
	Consume func([]Played[N]) error
	// Progress, if set, is told of games as they end, in any order, and by one worker at a time.
	Progress func(games int)
}

// Annotator works out what is to be noted of a game.
type Annotator[N any] func(env.Deal, *Episode) (N, error)

// Played is an episode, and what its worker noted of it.
type Played[N any] struct {
	Episode
	Note N
}

// Detail says how much of each Episode a job keeps.
type Detail int

// The details. Each includes those before it.
const (
	// KeepOutcomes leaves an episode's slices empty, which spares quick agents the collector.
	KeepOutcomes Detail = iota
	KeepActions
	// KeepEstimates also checks the agent's chances and values, and that it ends every game.
	KeepEstimates
)

// Check returns an error unless the player can be put on those deals.
func (p Player) Check(game env.Game, deals env.Deals) error {
	if game == nil || p.New == nil {
		return usage.Errorf("the player %.60q needs a Game to play, and a New that makes its agents", p.Name)
	}
	return deals.Check()
}

// batchesInRange makes a range long enough for its last games, which leave most slots idle, to cost little.
const batchesInRange = 16

// Run plays every deal. It stops at the first error, or when ctx ends.
func (j Job[N]) Run(ctx context.Context) (err error) {
	if err := j.Player.Check(j.Game, j.Deals); err != nil || j.Deals.Len() == 0 {
		return err
	}
	defer parallel.Recover(&err)
	// The first agent is made at once, so that its kind is known before the work is shared out.
	first := j.Player.New()
	if first == nil {
		return usage.Errorf("the player's New returned no agent")
	}
	team := &team{newAgent: j.Player.New, made: []Agent{first}, progress: j.Progress}
	team.spare.New = func() any { return new([]Played[N]) }
	defer func() { err = cmp.Or(err, team.close()) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	job := parallel.Job[*[]Played[N]]{Count: j.Deals.Len(), Workers: j.Workers, Ahead: 8, Stop: cancel}
	if j.Player.Serial {
		job.Workers = 1
	}
	if batched, ok := first.(BatchAgent); ok {
		share := (job.Count-1)/parallel.Workers(job.Workers) + 1
		job.Chunk = min(batchesInRange*max(batched.BatchSize(), 1), share)
	}
	job.NewWorker = func() func(low, high int) (*[]Played[N], error) {
		w := &worker[N]{Job: &j, ctx: ctx, team: team, agent: team.nextAgent()}
		if j.NewAnnotator != nil {
			w.annotate = j.NewAnnotator(ctx)
		}
		return w.play
	}
	job.Consume = func(games *[]Played[N]) error {
		defer team.spare.Put(games)
		return j.Consume(*games)
	}
	return job.Run(ctx)
}

// team is what the workers of one job share.
type team struct {
	// spare holds the slices of consumed games. Making a new one for each range slows random play by a twentieth.
	spare sync.Pool

	mutex    sync.Mutex
	progress func(games int)
	newAgent func() Agent
	made     []Agent
	taken    int
}

func (t *team) report(games int) {
	if t.progress != nil && games > 0 {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.progress(games)
	}
}

func (t *team) nextAgent() Agent {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.taken == len(t.made) {
		t.made = append(t.made, t.newAgent())
	}
	t.taken++
	return t.made[t.taken-1]
}

func (t *team) close() (err error) {
	for _, agent := range t.made {
		err = errors.Join(err, Close(agent))
	}
	return err
}
