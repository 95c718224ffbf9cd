package search

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
)

// undecided is the worth of a table that outlasts the solver's budget.
const undecided = 0.25

// judge plays a line on the sampled table, and says from 0 to 1 how it stands.
func (a *agent) judge(l *line) (float64, error) {
	a.state.CopyFrom(a.sample)
	if err := a.playOn(l.actions, a.Playout); err != nil {
		return 0, err
	}
	if a.States == 0 || a.state.Status() != env.Playing {
		return a.estimate()
	}
	return a.solve(), nil
}

// toTheEnd is more actions than any game has.
const toTheEnd = 1 << 20

// playOn plays a line on a.state, and then at most so many of the policy's actions.
func (a *agent) playOn(actions []env.Action, playout int) error {
	for _, action := range actions {
		_, _ = a.state.Apply(action) // legal on every table that fits the view
	}
	for step := 0; step < playout && a.state.Status() == env.Playing; step++ {
		advice, err := a.guide.advise(a.state)
		if err != nil {
			return err
		}
		_, _ = a.state.Apply(advice.action)
	}
	return nil
}

// solve says whether the table can be won with every card known.
func (a *agent) solve() float64 {
	switch a.solver.SolveLater(a.state, int64(a.States)).Verdict {
	case solver.Winnable:
		return 1
	case solver.Unwinnable:
		return 0
	}
	return undecided
}

// estimate returns the policy's value of the table. It learnt values only where
// it had a choice, so the game goes on to the next one, or else to its end.
func (a *agent) estimate() (float64, error) {
	for a.state.Status() == env.Playing {
		advice, err := a.guide.advise(a.state)
		if err != nil || advice.hasValue {
			return float64(advice.value), err
		}
		_, _ = a.state.Apply(advice.action)
	}
	if a.state.Status() == env.Won {
		return 1, nil
	}
	return 0, nil
}
