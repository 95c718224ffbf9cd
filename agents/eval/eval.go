// Package eval plays agents on the same deals, and gives their win rates and scores with
// intervals, paired differences and p-values.
//
// Start at [Run], which returns a [Report]. [RunAndSave] also writes the files
// of `patience eval`, [Load] reads them, and [MergeFolders] joins shards.
// [Solve] decides deals with every card known.
package eval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Config describes an evaluation.
type Config struct {
	Game    env.Game
	Players []agents.Player
	// Deals are those of all shards together.
	Deals env.Deals
	// Shard, counted from 0, is the one of Shards to play. Leave both 0 for all the deals.
	Shard, Shards int
	Seed          uint64
	// Repeats is how often each player plays each deal, with other randomness each time. 0 means once.
	Repeats int
	// Workers is 0 for all cores. The results do not depend on it.
	Workers int
	// Record, if set, gets every game: each player's in turn, repeat by repeat, in the deals' order.
	Record func(*Playthrough) error
	// SolveStates, unless 0, has the solver decide each deal and explain each
	// loss, with that budget for a position.
	SolveStates int64
	// Agreement asks each player about the positions of every other's games.
	Agreement bool
	// Luck adds each difference with the luck of the turned cards taken out.
	Luck bool
	// Progress, if set, is told of each batch of finished episodes or solved deals.
	Progress func(episodes int)
}

// evaluation is one that is being played. Its Deals are its shard's.
type evaluation struct {
	Config
	// stored says what it is of, and gathers all that is saved.
	stored *Saved
	scale  Scale

	verdicts []uint8
	memory   *solver.Memory
	passes   []*pass
	// luck is nil unless Luck is set.
	luck *value.Model

	// work and games are nil unless it is being saved.
	work  *result.Work
	games *gamesWriter
}

func rangeOf(deals env.Deals) result.Range {
	return result.Range{Start: deals.Number(0), Count: deals.Len()}
}

// shardOf returns one shard of some deals. With 0 shards it returns them all.
func shardOf(deals env.Deals, shard, shards int) (env.Deals, error) {
	if shards < 0 || shard < 0 || shard >= max(shards, 1) {
		return deals, usage.Errorf("`shard` is %d of %d, want one that counts from 0", shard, shards)
	}
	return deals.Shard(shard, max(shards, 1)), deals.Check()
}

func newEvaluation(c Config) (_ *evaluation, err error) {
	switch {
	case c.Game == nil:
		return nil, usage.Errorf("an evaluation needs a Game")
	case c.Repeats < 0 || c.Repeats > limits.Repeats || c.SolveStates < 0:
		return nil, usage.Errorf("`repeats` is %d and the solver's budget %d, want 1 to %d repeats and no negative budget", c.Repeats, c.SolveStates, limits.Repeats)
	case c.Agreement && len(c.Players) < 2:
		return nil, usage.Errorf("`agreement` compares agents; give at least two")
	}
	for _, player := range c.Players {
		if err := player.Check(c.Game, c.Deals); err != nil {
			return nil, err
		}
	}
	e := &evaluation{Config: c, scale: ScaleOf(c.Game)}
	if c.Luck {
		if e.luck, err = luckNetwork(c); err != nil {
			return nil, err
		}
	}
	e.Players = withOwnLabels(c.Players)
	if e.Progress == nil {
		e.Progress = func(int) {}
	}
	if e.Deals, err = shardOf(c.Deals, c.Shard, c.Shards); err != nil {
		return nil, err
	}
	e.stored = e.blank()
	if c.Shards > 1 {
		e.stored.ShardOf = rangeOf(c.Deals)
	}
	return e, nil
}

// blank returns the evaluation as it would be stored before any game is counted.
func (e *evaluation) blank() *Saved {
	spec := e.Game.Spec()
	report := Report{Game: spec.ID, Name: spec.Name, Scale: e.scale, Starts: e.Deals.Starts(spec), Seed: e.Seed, LuckDigest: e.luckDigest()}
	s := &Saved{Report: report, Endings: make([]Endings, len(e.Players))}
	if e.Repeats > 1 {
		s.Repeats = e.Repeats
	}
	if s.Split == "" {
		s.ListLength = e.Deals.Whole().Len()
	}
	if e.SolveStates > 0 {
		s.Solver = &Solvability{MaxStates: e.SolveStates}
	}
	for _, player := range e.Players {
		score := Score{Agent: player.Name, Kind: player.StoredKind(), Ends: map[string]int{}}
		if s.Solver != nil {
			score.Review = &Review{Losses: map[Cause]int{}, FirstMistakes: []Loss{}}
		}
		s.Agents = append(s.Agents, score)
		for _, other := range e.Players {
			if e.Agreement && other.Name != player.Name {
				s.Agreement = append(s.Agreement, Agreement{Player: player.Name, Asked: other.Name, ByKind: map[string]Tally{}, ByStage: map[string]Tally{}})
			}
		}
	}
	return s
}

// withOwnLabels numbers the players that have the same label as an earlier one.
func withOwnLabels(given []agents.Player) []agents.Player {
	players, isTaken := slices.Clone(given), map[string]bool{}
	for i := range players {
		for number := 2; isTaken[players[i].Name]; number++ {
			players[i].Name = fmt.Sprintf("%s (%d)", given[i].Name, number)
		}
		isTaken[players[i].Name] = true
	}
	return players
}

// Run plays every deal to its end with every player.
func Run(ctx context.Context, config Config) (*Result, error) {
	return RunAndSave(ctx, config, Outputs{})
}

func (e *evaluation) run(ctx context.Context) (*Result, error) {
	// An agent that cannot run fails before others have spent their time.
	for i := range e.Players {
		if i == 0 && e.SolveStates == 0 {
			continue // it is about to play
		}
		if err := e.Players[i].Start(ctx, e.Game); err != nil {
			return nil, err
		}
	}
	if err := e.solveDeals(ctx); err != nil {
		return nil, err
	}
	r := newResult(e.stored.Report)
	for index := range e.Players {
		e.passes = append(e.passes, newPass(e, r, index))
		if err := e.passes[index].confirm(ctx); err != nil {
			return nil, err
		}
	}
	for _, p := range e.passes {
		began := time.Now()
		if err := p.play(ctx); err != nil {
			return nil, fmt.Errorf("agent %s: %w", p.score.Agent, err)
		}
		r.Elapsed = append(r.Elapsed, time.Since(began))
	}
	if e.Luck {
		r.WithoutLuck = e.luckFreePairs()
	}
	r.summarize()
	return r, nil
}
