package task

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

// common holds the options of both tasks.
type common struct {
	Shard     Shard `name:"shard" help:"take part I/N of the deals, counting from 0, as in 0/4"`
	MaxStates int64 `name:"max-states" range:"1 1000000000000" help:"let the solver give up on a position after N states"`
	Resume    bool  `name:"resume" help:"keep what is finished in --out, and do the rest"`
	Force     bool  `name:"force" help:"replace a result that is already there"`
}

// EvalOptions are those of an evaluation.
type EvalOptions struct {
	Trace       Path `name:"trace" help:"write every game's moves to FILE, one JSON line each"`
	Differences Path `name:"differences" help:"write the deals that some agents won and others lost to FILE"`
	Out         Path `name:"out" help:"save the results in DIR, for report, compare and merge"`
	Repeats     int  `name:"repeats" range:"1 10000" help:"play each deal N times, for agents that play by chance"`
	Agreement   bool `name:"agreement" help:"also count how often each agent would make the moves that the others made"`
	Luck        bool `name:"luck" help:"also compare the agents with the luck of the cards taken out, which narrows the intervals"`
	Solve       bool `name:"solve" help:"also solve the deals, and find where each game was lost"`
	common
}

// DefaultEval returns the options that hold unless others are given.
func DefaultEval() *EvalOptions {
	return &EvalOptions{Repeats: 1, common: common{MaxStates: solver.DefaultMaxStates}}
}

// ExportOptions are those of an export.
type ExportOptions struct {
	Out      Path   `name:"out" help:"write the dataset to DIR, which its shards may share"`
	Features string `name:"features" help:"also store each legal action's features: the input set SET, or with no name the one that training uses"`
	Solve    bool   `name:"solve" help:"store whether the deal can still be won after each legal action, with all cards known"`
	common
}

// DefaultExport returns the options that hold unless others are given.
func DefaultExport() *ExportOptions {
	return &ExportOptions{common: common{MaxStates: datasets.DefaultSolveStates}}
}

// budget returns the solver's, or 0 if it is not to solve.
func (c common) budget(solve bool) int64 {
	if !solve {
		return 0
	}
	return c.MaxStates
}

// Path is where a result goes.
type Path string

// Read implements settings.Reader.
func (p *Path) Read(name, text string) error {
	switch text {
	case "":
		return usage.Errorf("%s is empty, want a path", name)
	case "-":
		return usage.Errorf("%s cannot be standard output, as a result appears only when it is whole; give a path", name)
	}
	*p = Path(text)
	return nil
}

// Shard is range Index, from 0, of Count ranges of the deals. The zero value is all of them.
type Shard struct{ Index, Count int }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, max(s.Count, 1)) }

// Of returns its part of the deals.
func (s Shard) Of(deals env.Deals) env.Deals { return deals.Shard(s.Index, max(s.Count, 1)) }

// Read implements settings.Reader.
func (s *Shard) Read(name, text string) error {
	left, right, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(left)
	count, countErr := strconv.Atoi(right)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > limits.Shards {
		return usage.Errorf("%s is %.40q, want I/N with I from 0 to N-1 and N at most %d, as in 0/4", name, text, limits.Shards)
	}
	*s = Shard{index, count}
	return nil
}
