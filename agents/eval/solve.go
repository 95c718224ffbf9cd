package eval

import (
	"cmp"
	"context"
	"fmt"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/stats"
)

// SolveConfig describes deals to decide with every card known.
type SolveConfig struct {
	Game env.Game
	// Deals are those of all Shards, and Shard is the one to solve. Leave both 0 for all the deals.
	Deals         env.Deals
	Shard, Shards int
	// MaxStates is the budget of each deal.
	MaxStates int64
	// ProgressOnly allows only progress actions, not every hand move.
	ProgressOnly bool
	// Moves asks for each winning line.
	Moves bool
	// Workers is 0 for all cores. The results do not depend on it.
	Workers int
	// Record, if set, gets each deal's solution, in the deals' order.
	Record func(*Solution) error
}

// Solution is the verdict on one deal.
type Solution struct {
	Episode int64          `json:"episode"`
	Deal    string         `json:"deal"`
	Verdict solver.Verdict `json:"verdict"`
	// BeyondProgress marks a win that progress actions alone cannot reach.
	BeyondProgress bool `json:"beyond_progress"`
	// Moves is a winning line of hand moves, if one was asked for and found.
	Moves  []string `json:"moves"`
	States int64    `json:"states"`
	Source
}

// Source says which job a Solution is from, so that only its own shards are merged.
type Source struct {
	// Game is the game's id.
	Game string `json:"game,omitempty"`
	// ListDigest is the digest of the whole list, for deals that have no Split.
	Split        env.Split `json:"split,omitempty"`
	ListDigest   string    `json:"list_digest,omitempty"`
	ProgressOnly bool      `json:"progress_only,omitempty"`
	MaxStates    int64     `json:"max_states,omitempty"`
	// Job is the range of all shards.
	Job result.Range `json:"job,omitzero"`
}

func (s Source) identity(deals result.Range) result.Identity {
	return result.Identity{
		Game: result.Rules(s.Game), Deals: result.Deals{Split: string(s.Split), Range: deals, ListDigest: s.ListDigest},
		Settings: map[string]string{"progress-only": fmt.Sprint(s.ProgressOnly), "max-states": fmt.Sprint(s.MaxStates)},
	}
}

// Solvability counts the verdicts on some deals.
type Solvability struct {
	// MaxStates was the budget of each deal. The lines of earlier releases do not say.
	MaxStates  int64 `json:"max_states,omitempty"`
	Winnable   int   `json:"winnable"`
	Unwinnable int   `json:"unwinnable"`
	Unknown    int   `json:"unknown"`
	// BeyondProgress counts the winnable deals that progress actions cannot win.
	BeyondProgress int `json:"beyond_progress"`
	// States is the total over the deals.
	States int64 `json:"states"`
	// Worth is how many independent deals they stand for, where a list has copies and so it is fewer. CI95 is Interval(0.95).
	Worth float64  `json:"independent_deals,omitempty"`
	CI95  Interval `json:"ci95"`
}

// Deals returns the number of deals.
func (s *Solvability) Deals() int { return s.Winnable + s.Unwinnable + s.Unknown }

// Interval bounds the share of deals that can be won. Its low end counts every
// unknown deal as lost, and its high end as won.
func (s *Solvability) Interval(confidence float64) Interval {
	interval := func(won int) Interval {
		return stats.WilsonOfRate(float64(won)/float64(s.Deals()), cmp.Or(s.Worth, float64(s.Deals())), confidence)
	}
	return Interval{interval(s.Winnable)[0], interval(s.Winnable + s.Unknown)[1]}
}

func (s *Solvability) setWorth(worth float64) {
	s.Worth = 0
	if worth < float64(s.Deals()) {
		s.Worth = worth
	}
	s.CI95 = s.Interval(0.95)
}

func (s *Solvability) add(other *Solvability) {
	s.Winnable += other.Winnable
	s.Unwinnable += other.Unwinnable
	s.Unknown += other.Unknown
	s.BeyondProgress += other.BeyondProgress
	s.States += other.States
}

// verdictCounter adds up solutions.
type verdictCounter struct {
	Solvability
	index slotIndex
}

func (s *verdictCounter) total() *Solvability {
	s.setWorth(s.index.worth())
	return &s.Solvability
}

func (s *verdictCounter) count(solution *Solution) {
	if solution.Split == "" {
		s.index.add(solution.Deal, s.Deals())
	}
	switch solution.Verdict {
	case solver.Winnable:
		s.Winnable++
	case solver.Unwinnable:
		s.Unwinnable++
	default:
		s.Unknown++
	}
	if solution.BeyondProgress {
		s.BeyondProgress++
	}
	s.States += solution.States
}

// maxSolvers bounds the memory that is each solver's own, about 5 MB.
const maxSolvers = 128

// Solve decides every deal.
func Solve(ctx context.Context, config SolveConfig) (*Solvability, error) {
	return SolveAndSave(ctx, config, Outputs{})
}

// solveJob is a SolveConfig whose Deals are its shard's.
type solveJob struct {
	SolveConfig
	source  Source
	memory  *solver.Memory
	journal *result.Journal[Solution]
	// round is that of the positions' unknown cards.
	round int
}

func newSolveJob(c SolveConfig) (_ *solveJob, err error) {
	if _, err := solver.New(c.Game, solver.Options{}); err != nil {
		return nil, err
	}
	j := &solveJob{SolveConfig: c, memory: solver.NewMemory(), source: Source{
		Game: c.Game.Spec().ID, Split: c.Deals.Split(), ListDigest: c.Deals.Whole().Digest(),
		ProgressOnly: c.ProgressOnly, MaxStates: c.MaxStates, Job: rangeOf(c.Deals),
	}}
	if j.Record == nil {
		j.Record = func(*Solution) error { return nil }
	}
	j.Deals, err = shardOf(c.Deals, c.Shard, c.Shards)
	return j, err
}

func (j *solveJob) run(ctx context.Context) (*Solvability, error) {
	// A failure to record must not wait for a hard deal.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	counter := verdictCounter{Solvability: Solvability{MaxStates: j.MaxStates}}
	// One deal can take as long as thousands, so workers may run far ahead.
	job := parallel.Job[*Solution]{Count: j.Deals.Len(), Workers: min(parallel.Workers(j.Workers), maxSolvers), Chunk: 1, Ahead: 4096, Stop: cancel}
	job.NewWorker = func() func(int, int) (*Solution, error) { return j.newWorker(ctx) }
	job.Consume = func(solution *Solution) error {
		solution.Source = j.source
		solution.Moves = append([]string{}, solution.Moves...) // an empty list, not null
		counter.count(solution)
		return j.Record(solution)
	}
	if err := job.Run(ctx); err != nil {
		return nil, err
	}
	return counter.total(), nil
}

func (j *solveJob) newWorker(ctx context.Context) func(index, _ int) (*Solution, error) {
	spec, state := j.Game.Spec(), j.Game.NewState()
	deal := j.Deals.NewDeal(spec)
	s, _ := solver.New(j.Game, solver.Options{ProgressOnly: j.ProgressOnly, Stop: ctx.Done(), Memory: j.memory}) // newSolveJob made one
	return func(index, _ int) (*Solution, error) {
		solution, key := new(Solution), result.Key{Seed: uint64(j.round), Deal: j.Deals.Number(index)}
		if j.journal.Take(key, solution) {
			return solution, nil
		}
		j.Deals.InRound(j.round).Fill(deal, index)
		if err := state.Reset(deal); err != nil {
			return nil, err
		}
		found := s.Solve(state, j.MaxStates)
		defer s.Release()
		// An interrupted search says unknown, which is no verdict on its deal.
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		*solution = Solution{Episode: key.Deal, Deal: j.Deals.Text(j.Game, spec, index), Verdict: found.Verdict, BeyondProgress: found.BeyondProgress, States: found.States}
		if j.Moves && found.Verdict == solver.Winnable {
			solution.Moves = s.Moves()
		}
		return solution, j.journal.Add(key, solution)
	}
}
