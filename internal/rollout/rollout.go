// Package rollout plays one player on many deals, on all workers, and hands
// the games over in the deals' order. Evaluation, export and verification all
// play through [Job], whether an agent takes one position at a time or a batch.
package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// Game is one finished episode. Its slices are the receiver's to keep, but not
// the slice of games that it comes in.
type Game struct {
	agents.Episode
	// Index is its place among the job's deals.
	Index int
	// Actions are those that the agent chose.
	Actions []env.Action
	// Probs has the chance of each action, if the job asks for estimates.
	Probs  []float32
	values [][]float32
}

// ValuesAt returns the agent's value of each legal action of a step, if it gave any.
func (g *Game) ValuesAt(step int) []float32 {
	if step >= len(g.values) {
		return nil
	}
	return g.values[step]
}

// CheckEstimates tests what can be known of an agent's figures without the agent.
func CheckEstimates(legal int, prob float32, values []float32) error {
	const rounding = 1e-4
	if !(prob > 0 && prob < 1+rounding) || legal == 1 && prob < 1-rounding {
		return fmt.Errorf("action_prob is %v with %d legal actions, want a chance above 0, and 1 for an only action", prob, legal)
	}
	if len(values) != 0 && len(values) != legal {
		return fmt.Errorf("action_values has %d values, want none, or one for each of %d legal actions", len(values), legal)
	}
	for _, value := range values {
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return fmt.Errorf("action_values holds %v, want finite numbers", value)
		}
	}
	return nil
}

// Job describes the games to play, and what to make of them.
type Job[T any] struct {
	Game    env.Game
	Player  agents.Player
	Deals   env.Deals
	Seed    uint64
	Workers int
	// Estimates asks for each step's probability and values.
	Estimates bool
	// OmitActions leaves each game's Actions empty, which spares quick agents the collector.
	OmitActions bool
	// Follow, if set, gives the actions to take on the i-th deal in place of the agent's own.
	Follow func(i int) []env.Action
	// Cores, if set, holds a token for each goroutine that is at work.
	Cores chan struct{}

	// NewDigester is called once for each worker. It returns the function that
	// turns consecutive games into a result, on that worker. With an error it
	// returns the result of the games that it got through.
	NewDigester func(ctx context.Context) func(games []Game) (T, error)
	// Consume gets the results in order, on the caller's goroutine.
	Consume func(T) error
}

// Check returns an error unless a player can be put on those deals.
func Check(game env.Game, player agents.Player, deals env.Deals) error {
	if game == nil || player.New == nil {
		return usage.Errorf("the player %.60q needs a Game to play, and a New that makes its agents", player.Name)
	}
	return deals.Check()
}

// outcome is the games of a range up to its first error.
type outcome[T any] struct {
	result T
	games  int
	err    error
}

// batchesInRange makes a range long enough for its last games, which leave most slots idle, to cost little.
const batchesInRange = 16

// Run plays every deal. After an error, or if ctx ends, Consume has had all
// the finished games that come before the first unfinished one.
func (j Job[T]) Run(ctx context.Context) (err error) {
	if err := Check(j.Game, j.Player, j.Deals); err != nil || j.Deals.Len() == 0 {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pool := agentPool{newAgent: j.Player.New}
	defer func() { err = cmp.Or(err, pool.close()) }()
	first, err := pool.prime()
	if err != nil {
		return err
	}

	job := parallel.Job[outcome[T]]{Count: j.Deals.Len(), Workers: j.Workers, Ahead: 8}
	if j.Player.Serial {
		job.Workers = 1
	}
	if batched, ok := first.(agents.BatchAgent); ok {
		share := (job.Count-1)/parallel.Workers(job.Workers) + 1
		job.Chunk = min(batchesInRange*max(batched.BatchSize(), 1), share)
	}
	job.NewWorker = func() func(low, high int) (outcome[T], error) { return j.newWorker(ctx, pool.take()) }
	job.Consume = func(o outcome[T]) (err error) {
		if o.games > 0 {
			err = j.Consume(o.result)
		}
		if err = cmp.Or(err, o.err); err != nil {
			cancel()
		}
		return err
	}
	return job.Run(ctx)
}

func (j *Job[T]) newWorker(ctx context.Context, agent agents.Agent) func(low, high int) (outcome[T], error) {
	t := &table{game: j.Game, agent: agent, deals: j.Deals, seed: j.Seed, estimates: j.Estimates, omitActions: j.OmitActions, follow: j.Follow}
	digest := j.NewDigester(ctx)
	return func(low, high int) (o outcome[T], err error) {
		if j.Cores != nil {
			j.Cores <- struct{}{}
			defer func() { <-j.Cores }()
		}
		var games []Game
		games, o.err = t.play(ctx, low, high)
		o.games = len(games)
		if o.games > 0 {
			o.result, err = digest(games)
		}
		o.err = cmp.Or(err, o.err)
		return o, nil
	}
}

// agentPool makes the workers' agents, and closes them at the end.
type agentPool struct {
	newAgent func() agents.Agent
	mutex    sync.Mutex
	made     []agents.Agent
	taken    int
}

// prime makes the first agent, so that its kind is known before the work is shared out.
func (p *agentPool) prime() (first agents.Agent, err error) {
	defer parallel.Recover(&err)
	first = p.newAgent()
	if first == nil {
		return nil, usage.Errorf("the player's New returned no agent")
	}
	p.made = append(p.made, first)
	return first, nil
}

func (p *agentPool) take() agents.Agent {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.taken == len(p.made) {
		p.made = append(p.made, p.newAgent())
	}
	p.taken++
	return p.made[p.taken-1]
}

func (p *agentPool) close() (err error) {
	for _, agent := range p.made {
		err = errors.Join(err, agents.Close(agent))
	}
	return err
}
