// Package eval plays agents on the same deals, and gives their win rates with
// intervals, paired differences and p-values.
//
// Start at [Run], which returns a [Report]. [RunAndSave] also writes the files
// of `patience eval`, [Load] reads them, and [MergeFolders] joins shards.
// [Solve] decides deals with every card known.
package eval

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/rollout"
	"github.com/patience-rl/patience/internal/usage"
)

// Config describes an evaluation.
type Config struct {
	Game    env.Game
	Players []agents.Player
	Deals   env.Deals
	Seed    uint64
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
	// Progress, if set, is told of each batch of finished episodes or solved deals.
	Progress func(episodes int)

	verdicts verdictList
	memory   *solver.Memory
	// saveGames, if set, gets the games as Record does, and has their endings tallied.
	saveGames func(player, repeat int, games []playedGame) error
}

// Result is a Report, and which deals each player won.
type Result struct {
	Report
	// Elapsed is each player's time by the wall clock.
	Elapsed []time.Duration

	players []*playerResult
}

// playerResult is what is kept of one player's games.
type playerResult struct {
	// won has a set for each repeat.
	won []dealSet
	// firstGames holds the games of the first repeat, as far as maxKeptSteps reach.
	firstGames []keptGame
	keptSteps  int
	endings    Endings
}

type keptGame struct {
	actions []env.Action
	loss    *Loss
}

// maxKeptSteps bounds the memory of the games from which examples are chosen.
const maxKeptSteps = 1 << 21

// dealSet has a bit for each deal, by its index.
type dealSet []uint64

func (s dealSet) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }

// put sets the bit of the deal after the last.
func (s *dealSet) put(i int, isIn bool) {
	if i%64 == 0 {
		*s = append(*s, 0)
	}
	if isIn {
		(*s)[i/64] |= 1 << (i % 64)
	}
}

// Won reports whether a player won the i-th deal, in its first repeat.
func (r *Result) Won(player, i int) bool { return r.players[player].won[0].has(i) }

// wins counts the repeats in which a player won the i-th deal.
func (p *playerResult) wins(i int) (count int) {
	for _, won := range p.won {
		if won.has(i) {
			count++
		}
	}
	return count
}

// Differing yields the index of each deal that some players won more often than others.
func (r *Result) Differing() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range r.Episodes {
			differs := false
			for _, player := range r.players {
				differs = differs || player.wins(i) != r.players[0].wins(i)
			}
			if differs && !yield(i) {
				return
			}
		}
	}
}

func (c *Config) check() error {
	if c.Game == nil {
		return usage.Errorf("an evaluation needs a Game")
	}
	if c.Repeats < 0 || c.Repeats > limits.Repeats || c.SolveStates < 0 {
		return usage.Errorf("`repeats` is %d and the solver's budget %d, want 1 to %d repeats and no negative budget", c.Repeats, c.SolveStates, limits.Repeats)
	}
	if c.Agreement && len(c.Players) < 2 {
		return usage.Errorf("`agreement` compares agents; give at least two")
	}
	for _, player := range c.Players {
		if err := rollout.Check(c.Game, player, c.Deals); err != nil {
			return err
		}
	}
	return c.Deals.Check()
}

// Run plays every deal to its end with every player.
func Run(ctx context.Context, config Config) (_ *Result, err error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	spec, deals := config.Game.Spec(), config.Deals
	result := &Result{Report: Report{
		Game: spec.ID, Name: spec.Name, Split: deals.Split(), Start: deals.Number(0), Episodes: deals.Len(), Seed: config.Seed,
	}}
	if config.Repeats > 1 {
		result.Repeats = config.Repeats
	}
	if config.Progress == nil {
		config.Progress = func(int) {}
	}
	if result.Solver, err = config.solveDeals(ctx); err != nil {
		return nil, err
	}
	for index, player := range config.Players {
		p := &pass{Config: &config, index: index, score: newScore(player.Name, result.Solver != nil)}
		for p.repeat = range result.repeats() {
			if err := p.play(ctx); err != nil {
				return nil, fmt.Errorf("agent %s: %w", player.Name, err)
			}
		}
		result.Agents = append(result.Agents, p.score)
		result.players = append(result.players, &p.playerResult)
		result.Elapsed = append(result.Elapsed, p.elapsed)
		result.Agreement = append(result.Agreement, p.agreements...)
	}
	result.compare()
	return result, nil
}

// compare fills in the pairs and every figure, from the deals that each player won.
func (r *Result) compare() {
	r.Pairs = nil
	for a, first := range r.players {
		if r.Repeats > 1 {
			r.Agents[a].WinSquares = 0
			for i := range r.Episodes {
				r.Agents[a].WinSquares += int64(first.wins(i) * first.wins(i))
			}
		}
		for b := a + 1; b < len(r.players); b++ {
			pair := Pair{A: r.Agents[a].Agent, B: r.Agents[b].Agent}
			for i := range r.Episodes {
				lead := first.wins(i) - r.players[b].wins(i)
				pair.OnlyA += max(lead, 0)
				pair.OnlyB += max(-lead, 0)
				if r.Repeats > 1 {
					pair.LeadSquares += int64(lead * lead)
				}
			}
			r.Pairs = append(r.Pairs, pair)
		}
	}
	r.computeFigures()
}
