// Package solver decides whether a table can be won when every card is known.
// Start at [Solver]; the searches themselves are in each game's folder.
//
// Its verdicts are exact for Klondike and Metro Solo under every rule option.
// Work is counted in states, so a search always ends the same way. A step limit
// (Klondike's max-steps) is no rule of the game, and is ignored.
package solver

import (
	"math"
	"runtime/debug"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/seen"
	"github.com/patience-rl/patience/env/klondike"
	klondikesolver "github.com/patience-rl/patience/env/klondike/solver"
	"github.com/patience-rl/patience/env/metro"
	metrosolver "github.com/patience-rl/patience/env/metro/solver"
	"github.com/patience-rl/patience/internal/usage"
)

// DefaultMaxStates is a budget that decides nearly every deal.
const DefaultMaxStates = 10_000_000

// Verdict is what a search found.
type Verdict string

// The verdicts. Unknown means that the budget ran out.
const (
	Winnable   Verdict = "winnable"
	Unwinnable Verdict = "unwinnable"
	Unknown    Verdict = "unknown"
)

var verdicts = [...]Verdict{seen.Won: Winnable, seen.Lost: Unwinnable, seen.Stopped: Unknown}

// Result is the outcome of one search.
type Result struct {
	Verdict Verdict
	// States counts the positions expanded. Forced moves are free.
	States int64
	// BeyondProgress marks a win that progress actions alone cannot reach.
	BeyondProgress bool
}

// Options are a Solver's settings.
type Options struct {
	// ProgressOnly allows only Klondike's progress actions, not every hand
	// move. It changes nothing for Metro Solo.
	ProgressOnly bool
	// Stop, if not nil, ends every search with Unknown soon after it is closed.
	Stop <-chan struct{}
	// Memory, if set, is shared with other solvers. Call Release after each deal.
	Memory *Memory
}

// Memory bounds what the solvers of one job take together. A hard search may
// have to wait for its turn, but its result stays the same.
type Memory = seen.Memory

// NewMemory returns 1 GiB to share, or half of GOMEMLIMIT if that is set.
func NewMemory() *Memory {
	bytes := int64(1 << 30)
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		bytes = limit / 2
	}
	return seen.NewMemory(bytes)
}

// Engine is the search of a game from outside this module.
type Engine interface {
	// Solve decides a state within maxStates states, or gives up when stop is
	// closed. With a win it returns the actions that reach it.
	Solve(state env.State, maxStates int64, stop <-chan struct{}) (Result, []env.Action)
}

// Provider is a Game that brings a solver of its own.
type Provider interface {
	env.Game
	NewEngine() Engine
}

// engine is the search of one game.
type engine interface {
	Reset(root env.State)
	Solve(state env.State, keep bool) seen.Outcome
	Actions(dst []env.Action) []env.Action
}

// handEngine is an engine whose wins may need hand moves that are no actions of the game.
type handEngine interface {
	Moves() []string
	BeyondProgress() bool
}

var _ handEngine = (*klondikesolver.Solver)(nil)

// Solver searches the states of one game. It keeps its memory between searches,
// and allocates only for one that is larger than any before. It is not safe for
// concurrent use: give each goroutine its own.
type Solver struct {
	engine engine
	stop   <-chan struct{}
	budget seen.Budget
	lease  seen.Lease
	won    bool
	// start is where the last win began, for Moves to spell it on scratch. A handEngine spells its own.
	start, scratch env.State
}

// New returns a solver for Klondike, Metro Solo, or a game that is a Provider.
func New(game env.Game, options Options) (*Solver, error) {
	s := &Solver{stop: options.Stop, lease: seen.Lease{Memory: options.Memory}}
	switch game := game.(type) {
	case nil:
		return nil, usage.Errorf("a solver needs a game")
	case Provider:
		s.engine = &provided{engine: game.NewEngine(), solver: s}
	case *klondike.Game:
		s.engine = klondikesolver.New(game.Rules(), options.ProgressOnly, &s.budget, &s.lease)
	case *metro.Game:
		s.engine = metrosolver.New(game, &s.budget, &s.lease)
	default:
		return nil, usage.Errorf("there is no solver for %s, only for Klondike and Metro Solo", game.Spec().Name)
	}
	s.start, s.scratch = game.NewState(), game.NewState()
	return s, nil
}

// Solve decides a state of the solver's game within maxStates states. The
// result does not depend on earlier calls.
func (s *Solver) Solve(state env.State, maxStates int64) Result {
	return s.solve(state, maxStates, false)
}

// Reset forgets what the solver has learnt, and prepares SolveLater for the
// states that follow from root. It takes constant time.
func (s *Solver) Reset(root env.State) {
	s.won = false
	s.engine.Reset(root)
}

// Release gives back the solver's share of its Memory, and may forget what it has learnt.
func (s *Solver) Release() {
	s.won = false
	s.lease.Release()
}

// SolveLater is Solve for a state that follows from the one last given to Reset
// or Solve. It keeps the wins and losses proved since then, so related states,
// such as those after each legal action, cost far less than apart. A state
// that does not follow is solved afresh, as by Solve.
func (s *Solver) SolveLater(state env.State, maxStates int64) Result {
	return s.solve(state, maxStates, true)
}

func (s *Solver) solve(state env.State, maxStates int64, keep bool) Result {
	s.budget.Reset(maxStates, s.stop)
	outcome := s.engine.Solve(state, keep)
	s.won = outcome == seen.Won
	hand, byHand := s.engine.(handEngine)
	if s.won && !byHand {
		s.start.CopyFrom(state)
	}
	return Result{Verdict: verdicts[outcome], States: s.budget.Used, BeyondProgress: s.won && byHand && hand.BeyondProgress()}
}

// Moves returns the last search's winning line as hand moves, down to the last
// card, or nil if it found none.
func (s *Solver) Moves() []string {
	if !s.won {
		return nil
	}
	if hand, byHand := s.engine.(handEngine); byHand {
		return hand.Moves()
	}
	s.scratch.CopyFrom(s.start)
	var moves []byte
	for _, action := range s.engine.Actions(nil) {
		moves = append(s.scratch.AppendMoves(moves, action), ' ')
		_, _ = s.scratch.Apply(action) // a wrong action is spelled as nothing
	}
	return strings.Fields(string(moves))
}

// Actions appends the last search's winning line as actions of the game. It
// appends nothing if there is no line, or if the game has progress actions and
// the win is BeyondProgress.
func (s *Solver) Actions(dst []env.Action) []env.Action {
	if !s.won {
		return dst
	}
	return s.engine.Actions(dst)
}
