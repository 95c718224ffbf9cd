// Package eval plays agents on the same deals, and gives their win rates with
// intervals, paired differences and p-values.
package eval

import (
	"context"
	"fmt"
	"iter"
	"math/bits"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

// Config describes an evaluation.
type Config struct {
	Game    env.Game
	Players []agents.Player
	Deals   env.Deals
	Seed    uint64
	// Workers is 0 for all cores. The results do not depend on it.
	Workers int
	// Record, if set, gets every game: each player's in turn, in the deals' order.
	Record func(*Playthrough) error
	// SolveStates, unless 0, has the solver decide each deal and explain each
	// loss, with that budget for a position.
	SolveStates int64
	// Progress, if set, is told of each batch of finished episodes or solved deals.
	Progress func(episodes int)

	verdicts verdictList
}

// Result is a Report, and which deals each player won.
type Result struct {
	Report
	// Elapsed is each player's time by the wall clock.
	Elapsed []time.Duration

	won      []dealSet
	verdicts verdictList
}

// dealSet has a bit for each deal, by its index.
type dealSet []uint64

// Won reports whether a player won the i-th deal.
func (r *Result) Won(player, i int) bool { return r.won[player][i/64]>>(i%64)&1 != 0 }

// Differing yields the index of each deal that some players won and others lost.
func (r *Result) Differing() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range r.Episodes {
			for player := 1; player < len(r.won); player++ {
				if r.Won(player, i) != r.Won(0, i) {
					if !yield(i) {
						return
					}
					break
				}
			}
		}
	}
}

// Run plays every deal to its end with every player.
func Run(ctx context.Context, config Config) (*Result, error) {
	spec, deals := config.Game.Spec(), config.Deals
	result := &Result{Report: Report{
		Game: spec.ID, Name: spec.Name, Split: deals.Split(), Start: deals.Number(0), Episodes: deals.Len(), Seed: config.Seed,
	}}
	var err error
	if result.Solver, result.verdicts, err = config.solveDeals(ctx); err != nil {
		return nil, err
	}
	config.verdicts = result.verdicts
	for _, player := range config.Players {
		began := time.Now()
		score, won, err := config.play(ctx, player)
		if err != nil {
			return nil, fmt.Errorf("agent %s: %w", player.Name, err)
		}
		result.Agents, result.won = append(result.Agents, score), append(result.won, won)
		result.Elapsed = append(result.Elapsed, time.Since(began))
	}
	for a, wonByA := range result.won {
		for b := a + 1; b < len(result.won); b++ {
			pair := Pair{A: result.Agents[a].Agent, B: result.Agents[b].Agent}
			for i, word := range result.won[b] {
				pair.OnlyA += bits.OnesCount64(wonByA[i] &^ word)
				pair.OnlyB += bits.OnesCount64(word &^ wonByA[i])
			}
			result.Pairs = append(result.Pairs, pair)
		}
	}
	result.computeFigures()
	return result, nil
}

// batch is what a worker makes of a range of deals.
type batch struct {
	endings       []env.Status
	steps, placed int64
	games         []*Playthrough
	review        *Review
}

func (c *Config) play(ctx context.Context, player agents.Player) (Score, dealSet, error) {
	score := Score{Agent: player.Name, Ends: map[string]int{}}
	if c.SolveStates != 0 {
		score.Review = newReview()
	}
	var won dealSet
	var ends [env.Truncated + 1]int
	played := 0
	job := parallel.Job[batch]{Count: c.Deals.Len(), Workers: c.Workers}
	job.NewWorker = func() func(low, high int) (batch, error) {
		worker := newWorker(c, player, c.Record != nil)
		return func(low, high int) (batch, error) { return worker.play(ctx, low, high) }
	}
	job.Consume = func(b batch) error {
		for _, status := range b.endings {
			if played%64 == 0 {
				won = append(won, 0)
			}
			if status == env.Won {
				won[played/64] |= 1 << (played % 64)
			}
			ends[status]++
			played++
		}
		score.Steps, score.CardsPlaced = score.Steps+b.steps, score.CardsPlaced+b.placed
		if b.review != nil {
			score.Review.add(b.review)
		}
		for _, game := range b.games {
			if err := c.Record(game); err != nil {
				return err
			}
		}
		if c.Progress != nil {
			c.Progress(len(b.endings))
		}
		return nil
	}
	err := job.Run(ctx)
	for status, count := range ends {
		if count > 0 {
			score.Ends[env.Status(status).String()] = count
		}
	}
	return score, won, err
}
