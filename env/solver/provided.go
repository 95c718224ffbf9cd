package solver

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/seen"
)

// provided makes an engine of a game's own Engine.
type provided struct {
	engine Engine
	solver *Solver
	line   []env.Action
}

func (p *provided) Reset(env.State) {}

func (p *provided) Solve(state env.State, _ bool) seen.Outcome {
	var result Result
	result, p.line = p.engine.Solve(state, p.solver.budget.Limit(), p.solver.stop)
	p.solver.budget.Used = result.States
	return seen.Outcome(max(slices.Index(verdicts[:], result.Verdict), 0))
}

func (p *provided) Actions(dst []env.Action) []env.Action { return append(dst, p.line...) }
