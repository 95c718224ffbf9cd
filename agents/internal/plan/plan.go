// Package plan serves the agents that choose whole lines: sequences of actions
// of which only the last shows a new card. Start at [Follower].
package plan

import (
	"bytes"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// Choice is a line, and the reward still to come for a player who takes it.
type Choice struct {
	Actions []env.Action
	Value   float64
	// IsUnjudged marks a line that was compared with no other, and so has no value.
	IsUnjudged bool
}

// Advice has at least one choice, the best first.
type Advice struct {
	Choices []Choice
	// ForCards says that their values are shares of the cards to place, and not chances of a win.
	ForCards bool
}

// Follower plays the best of some choices for as long as the view is the one that it foresaw.
type Follower struct {
	choices []Choice
	// Of the first choice's actions, `taken` have been played, which led to
	// `planned` and should look like `expected`.
	taken                 int
	planned               env.State
	view                  env.View
	encode                func(env.View, []uint8)
	expected, observation []uint8
}

// NewFollower returns one with no plan.
func NewFollower(game env.Game) *Follower {
	// The game's first encoding tells all positions apart, and is the quickest.
	encoding := env.Encodings(game)[0]
	cells := encoding.Spec.ObservationSize()
	return &Follower{planned: game.NewState(), view: game.NewView(), encode: encoding.Encode, expected: make([]uint8, cells), observation: make([]uint8, cells)}
}

// NeedsPlan reports whether Adopt must come before Answer. It need not if only one action is legal.
func (f *Follower) NeedsPlan(view env.View, d *agents.Decision) bool {
	if !d.Start && f.isOnPlan(view) {
		return false
	}
	f.Forget()
	return len(d.Legal) > 1
}

// Forget drops the current plan.
func (f *Follower) Forget() { f.choices = nil }

func (f *Follower) isOnPlan(view env.View) bool {
	if len(f.choices) == 0 {
		return false
	}
	f.encode(view, f.observation)
	return bytes.Equal(f.observation, f.expected)
}

// Adopt takes at least one choice, the best first. They must last until the next call.
func (f *Follower) Adopt(view env.View, choices []Choice) {
	f.choices, f.taken = choices, 0
	if len(choices[0].Actions) > 1 {
		view.SampleInto(f.planned, &env.Rand{}) // any table will do, as the line ends when a card is seen
	}
}

// Answer gives the plan's next action.
func (f *Follower) Answer(d *agents.Decision) error {
	if len(f.choices) == 0 {
		d.Action = d.Legal[0]
		return nil
	}
	best := f.choices[0]
	d.Action = best.Actions[f.taken]
	if !best.IsUnjudged && len(d.Legal) > 1 {
		d.Values = Advice{Choices: f.choices}.AppendValues(d.Values, d.Legal, best.Actions[:f.taken])
	}
	f.taken++
	if f.taken == len(best.Actions) {
		f.Forget()
		return nil
	}
	reward, err := f.planned.Apply(d.Action)
	for i := range f.choices {
		f.choices[i].Value -= reward
	}
	f.planned.ViewInto(f.view)
	f.encode(f.view, f.expected)
	return err
}

// AppendValues appends, for each legal action, the value of the best line that takes it
// after those played. One that no line takes is put a little below the worst that one does.
func (a Advice) AppendValues(values []float32, legal, played []env.Action) []float32 {
	const untried, aLittle = -1, 0.03
	for range legal {
		values = append(values, untried)
	}
	added, worst := values[len(values)-len(legal):], float32(1)
	for _, c := range a.Choices {
		if len(c.Actions) > len(played) && slices.Equal(c.Actions[:len(played)], played) {
			if i := slices.Index(legal, c.Actions[len(played)]); i >= 0 {
				added[i] = max(added[i], float32(c.Value), 0)
			}
			worst = min(worst, float32(c.Value))
		}
	}
	for i, value := range added {
		if value == untried {
			added[i] = max(0, worst-aLittle)
		}
	}
	return values
}
