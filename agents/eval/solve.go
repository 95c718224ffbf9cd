package eval

import (
	"context"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/parallel"
)

// SolveConfig describes deals to decide with every card known.
type SolveConfig struct {
	Game  env.Game
	Deals env.Deals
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
}

// Solvability counts the verdicts on some deals.
type Solvability struct {
	// MaxStates was the budget of each deal.
	MaxStates  int64 `json:"max_states"`
	Winnable   int   `json:"winnable"`
	Unwinnable int   `json:"unwinnable"`
	Unknown    int   `json:"unknown"`
	// BeyondProgress counts the winnable deals that progress actions cannot win.
	BeyondProgress int `json:"beyond_progress"`
	// States is the total over the deals.
	States int64 `json:"states"`
	// CI95 is Interval(0.95).
	CI95 Interval `json:"ci95"`
}

// Deals returns the number of deals.
func (s *Solvability) Deals() int { return s.Winnable + s.Unwinnable + s.Unknown }

// Interval bounds the share of deals that can be won. Its low end counts every
// unknown deal as lost, and its high end as won.
func (s *Solvability) Interval(confidence float64) Interval {
	return Interval{Wilson(s.Winnable, s.Deals(), confidence)[0], Wilson(s.Winnable+s.Unknown, s.Deals(), confidence)[1]}
}

func (s *Solvability) add(other *Solvability) {
	s.Winnable += other.Winnable
	s.Unwinnable += other.Unwinnable
	s.Unknown += other.Unknown
	s.BeyondProgress += other.BeyondProgress
	s.States += other.States
}

func (s *Solvability) count(solution *Solution) {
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
	return config.solve(ctx, solver.NewMemory())
}

func (c *SolveConfig) solve(ctx context.Context, memory *solver.Memory) (*Solvability, error) {
	if _, err := solver.New(c.Game, solver.Options{}); err != nil {
		return nil, err
	}
	if err := c.Deals.Check(); err != nil {
		return nil, err
	}
	source := Source{Game: c.Game.Spec().ID, Split: c.Deals.Split(), ListDigest: c.Deals.Whole().Digest(), ProgressOnly: c.ProgressOnly}
	// A failure to record must not wait for a hard deal.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	total := &Solvability{MaxStates: c.MaxStates}
	// One deal can take as long as thousands, so workers may run far ahead.
	job := parallel.Job[[]Solution]{Count: c.Deals.Len(), Workers: min(parallel.Workers(c.Workers), maxSolvers), Chunk: 1, Ahead: 4096}
	job.NewWorker = func() func(low, high int) ([]Solution, error) { return c.newWorker(ctx, memory) }
	job.Consume = func(solutions []Solution) error {
		for i := range solutions {
			solutions[i].Source = source
			total.count(&solutions[i])
			if c.Record == nil {
				continue
			}
			if err := c.Record(&solutions[i]); err != nil {
				cancel()
				return err
			}
		}
		return nil
	}
	if err := job.Run(ctx); err != nil {
		return nil, err
	}
	total.CI95 = total.Interval(0.95)
	return total, nil
}

func (c *SolveConfig) newWorker(ctx context.Context, memory *solver.Memory) func(low, high int) ([]Solution, error) {
	spec, state := c.Game.Spec(), c.Game.NewState()
	deal := spec.NewDeal()
	s, err := solver.New(c.Game, solver.Options{ProgressOnly: c.ProgressOnly, Stop: ctx.Done(), Memory: memory})
	return func(low, high int) (solutions []Solution, _ error) {
		if err != nil {
			return nil, err
		}
		for i := low; i < high; i++ {
			c.Deals.Fill(deal, i)
			if err := state.Reset(deal); err != nil {
				return nil, err
			}
			result := s.Solve(state, c.MaxStates)
			solution := Solution{
				Episode: c.Deals.Number(i), Deal: spec.FormatDeal(deal), Moves: []string{},
				Verdict: result.Verdict, BeyondProgress: result.BeyondProgress, States: result.States,
			}
			if c.Moves && result.Verdict == solver.Winnable {
				solution.Moves = s.Moves()
			}
			s.Release()
			solutions = append(solutions, solution)
		}
		// An interrupted search says unknown, which is no verdict on its deal.
		return solutions, context.Cause(ctx)
	}
}
