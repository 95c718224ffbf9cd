package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/patience-rl/patience/agents/internal/plan"
	"github.com/patience-rl/patience/env"
)

// Choice is a line's Actions, of which only the last shows a new card, and its Chance of a win.
type Choice = plan.Choice

// Adviser is what every agent of this package also is.
type Adviser interface {
	// Advise returns the lines that the search compares, at least one and the best
	// first. The view must have a legal action. Their chances are those of a fair player.
	Advise(ctx context.Context, view env.View, rng *env.Rand) ([]Choice, error)
}

func byChance(x, y Choice) int { return cmp.Compare(y.Chance, x.Chance) }

// forecastPlayouts gives a chance to within about five points.
const forecastPlayouts = 400

// Advise takes the best line's chance from playouts to the end, as a judge may
// be too hopeful, and the others' from how far they trail it.
func (a *agent) Advise(ctx context.Context, view env.View, rng *env.Rand) ([]Choice, error) {
	a.Forget()
	choices, err := a.plan(ctx, view, rng)
	if err != nil || a.isEndgame(view) {
		return choices, err
	}
	wins := 0
	for range forecastPlayouts {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		view.SampleInto(a.state, rng)
		if err := a.playOn(choices[0].Actions, toTheEnd); err != nil {
			return nil, err
		}
		if a.state.Status() == env.Won {
			wins++
		}
	}
	shift := float64(wins)/forecastPlayouts - choices[0].Chance
	for i, c := range choices {
		choices[i] = Choice{Actions: slices.Clone(c.Actions), Chance: max(c.Chance+shift, 0)}
	}
	return choices, nil
}
