package datasets

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
)

// Label says whether a deal can still be won after an action, with every card
// known. It rests on hidden cards, so it is for analysis and for critics, and
// never an input of a player.
type Label int8

// The labels. Unknown means that the solver's budget ran out.
const (
	Unknown    Label = -1
	Unwinnable Label = 0
	Winnable   Label = 1
)

// DefaultSolveStates is a budget for one label that leaves very few unknown.
const DefaultSolveStates = 1_000_000

var labelOf = map[solver.Verdict]Label{solver.Unknown: Unknown, solver.Unwinnable: Unwinnable, solver.Winnable: Winnable}

// labeller labels every legal action of a game, on one goroutine.
type labeller struct {
	ctx       context.Context
	game      env.Game
	solver    *solver.Solver
	maxStates int64
	// states holds the game before each action, and after the last.
	states []env.State
	after  env.State
}

func newLabeller(ctx context.Context, maxStates int64, game env.Game, memory *solver.Memory) (*labeller, error) {
	exact, err := solver.New(game, solver.Options{Stop: ctx.Done(), Memory: memory})
	return &labeller{ctx: ctx, game: game, solver: exact, maxStates: maxStates, after: game.NewState()}, err
}

// label returns the labels of each step. It works back from the end of the game
// with one solver, so that every search builds on what later positions proved.
func (l *labeller) label(deal env.Deal, game *agents.Episode) (labels [][]Label, err error) {
	if l.states, err = env.ReplayStates(l.game, deal, game.Actions, l.states); err != nil {
		return nil, err
	}
	defer l.solver.Release()
	// lostFrom is the first position that is known to be lost, as all after it then are.
	lostFrom, wonUpTo := 0, -1
	if l.solver.Solve(l.states[0], l.maxStates).Verdict != solver.Unwinnable {
		lostFrom = len(l.states)
	}
	for step := lostFrom - 1; step >= 0 && wonUpTo < 0; step-- {
		switch l.verdict(l.states[step]) {
		case Unwinnable:
			lostFrom = step
		case Winnable:
			wonUpTo = step
		}
	}
	labels = make([][]Label, len(game.Actions))
	for step, taken := range slices.Backward(game.Actions) {
		for _, action := range l.states[step].Legal(nil) {
			label := Unknown
			switch {
			case step >= lostFrom || action == taken && step+1 >= lostFrom:
				label = Unwinnable
			case action == taken && step < wonUpTo:
				label = Winnable
			case action != taken:
				l.after.CopyFrom(l.states[step])
				_, _ = l.after.Apply(action) // it is legal
				label = l.verdict(l.after)
			}
			labels[step] = append(labels[step], label)
		}
	}
	// A search that was interrupted says unknown, which is no label.
	return labels, context.Cause(l.ctx)
}

func (l *labeller) verdict(state env.State) Label {
	if l.ctx.Err() != nil {
		return Unknown
	}
	return labelOf[l.solver.SolveLater(state, l.maxStates).Verdict]
}
