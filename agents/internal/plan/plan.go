// Package plan makes an agent of a planner that chooses whole lines: sequences
// of actions of which only the last shows a new card.
package plan

import (
	"bytes"
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// Choice is a line, and the chance of a win for a player who takes it.
type Choice struct {
	Actions []env.Action
	Chance  float64
}

// Unjudged is the Chance of a line that was compared with no other.
const Unjudged = -1

// Func returns at least one choice, the best first. They last until the next call.
type Func func(ctx context.Context, view env.View, rng *env.Rand) ([]Choice, error)

// Agent follows the best choice for as long as the view is the one that it foresaw.
type Agent struct {
	plan    Func
	choices []Choice
	// Of the first choice's actions, `taken` have been played, which led to
	// `planned` and should look like `expected`.
	taken                 int
	planned               env.State
	view                  env.View
	expected, observation []uint8
}

// NewAgent returns the agent of a planner.
func NewAgent(game env.Game, plan Func) *Agent {
	cells := game.Spec().ObservationSize()
	return &Agent{plan: plan, planned: game.NewState(), view: game.NewView(), expected: make([]uint8, cells), observation: make([]uint8, cells)}
}

// Act implements agents.Agent.
func (a *Agent) Act(view env.View, rng *env.Rand, d *agents.Decision) (err error) {
	if d.Start || !a.isOnPlan(view) {
		a.choices, a.taken = nil, 0
		if len(d.Legal) == 1 {
			d.Action = d.Legal[0]
			return nil
		}
		if a.choices, err = a.plan(d.Context(), view, rng); err != nil {
			return err
		}
		view.SampleInto(a.planned, &env.Rand{}) // any table will do, as the line ends when a card is seen
	}
	d.Action = a.choices[0].Actions[a.taken]
	if a.choices[0].Chance != Unjudged && len(d.Legal) > 1 {
		a.reportValues(d)
	}
	a.taken++
	_, err = a.planned.Apply(d.Action)
	a.planned.ViewInto(a.view)
	a.view.Encode(a.expected)
	return err
}

// Forget drops the current plan.
func (a *Agent) Forget() { a.choices = nil }

func (a *Agent) isOnPlan(view env.View) bool {
	if len(a.choices) == 0 || a.taken == len(a.choices[0].Actions) {
		return false
	}
	view.Encode(a.observation)
	return bytes.Equal(a.observation, a.expected)
}

// reportValues gives each action the chance of the best line that takes it
// next. One that no line takes is put a little below the worst that one does.
func (a *Agent) reportValues(d *agents.Decision) {
	const untried, aLittle = -1, 0.03
	for range d.Legal {
		d.Values = append(d.Values, untried)
	}
	worst, played := float32(1), a.choices[0].Actions[:a.taken]
	for _, c := range a.choices {
		if len(c.Actions) > a.taken && slices.Equal(c.Actions[:a.taken], played) {
			value := &d.Values[slices.Index(d.Legal, c.Actions[a.taken])]
			*value = max(*value, float32(c.Chance))
			worst = min(worst, float32(c.Chance))
		}
	}
	for i, value := range d.Values {
		if value == untried {
			d.Values[i] = max(0, worst-aLittle)
		}
	}
}
