// Package search is a fair player that plans over samples of the unseen cards. It knows no game.
//
// A planner that judges single actions by solving each sample acts as if it
// will know the hidden cards from the next move on, and so puts off every hard
// choice. This one compares whole lines instead, each running to the next card.
//
// Start at plan, in this file. A guide picks the lines and judges them on samples:
// a value model in valued.go, or a policy in policy.go. Then they race (race.go).
package search

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/internal/plan"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/settings"
)

// Settings are a search's budget, all counted in work so that results repeat.
type Settings struct {
	Samples   int `name:"samples" range:"1 100000" default:"by game" help:"most samples of the unseen cards for one plan"`
	Lines     int `name:"lines" range:"1 256" default:"by game" help:"most lines compared in one plan"`
	Positions int `name:"positions" range:"1 8000" default:"by game" help:"positions listed after each card that shows"`
	Playout   int `name:"playout" range:"0 1000" default:"by game" help:"lines that a value model plays on a sample, or actions that a policy does, before it is judged"`
	// With no States, a policy that has no estimate plays to the end.
	States   int     `name:"states" range:"0 1000000" default:"by game" help:"budget of the solver that judges a sample; with 0 the model's estimate judges"`
	Prior    float64 `name:"prior" range:"0 1" default:"by game" help:"reward that one unit of a policy's logits is worth"`
	Hopeless float64 `name:"hopeless" range:"0 1" default:"by game" help:"the model's estimate below which its favourite line is taken at once"`

	// Margin is how far a line may trail at a value model's first look, for each of Lines, and
	// Deviation how much samples are expected to change its lead. Both are for an even game.
	Margin, Deviation float64
	// FirstShare is the part of that first look in a line's value, once the next card has been looked past.
	FirstShare float64
}

// rootWidth is how many times more positions the first listing of a plan has than later ones.
const rootWidth = 12

func (s Settings) rootPositions() int { return min(rootWidth*s.Positions, env.MaxPositions) }

type (
	// Choice is a line's Actions, of which only the last shows a new card, and its Value: the reward still to come.
	Choice = plan.Choice
	// Advice is the Choices that an agent compares, the best first.
	Advice = plan.Advice
)

// Adviser is what every agent of this package is, and of package value too.
type Adviser interface {
	// Advise takes a view that has a legal action. Its values are those of a fair player.
	Advise(ctx context.Context, view env.View, rng *env.Rand) (Advice, error)
}

// guide puts the search's questions to a model.
type guide interface {
	// propose returns the lines that are worth comparing, the best first, with a first estimate of each, and a race
	// among the first of them. Unless it must forecast, it spends nothing where the choice is clear.
	propose(view env.View, rng *env.Rand, mustForecast bool) ([]Choice, race, error)
	// temper takes from the values of a plan what makes them too hopeful.
	temper(ctx context.Context, view env.View, rng *env.Rand, choices []Choice) error
}

// newPlayer is given the digest of a guide's model, or "" if it has none.
func newPlayer(game env.Game, s Settings, digest string, newGuide func() guide) (agents.Player, error) {
	player := agents.Player{Name: "search", New: func() agents.Agent {
		a := &agent{Follower: plan.NewFollower(game), game: game, guide: newGuide(), table: game.NewState()}
		if a.rules, _ = game.(env.Plannable); a.rules != nil {
			a.solver, _ = solver.New(game, solver.Options{ProgressOnly: true})
		}
		return a
	}}
	if digest != "" {
		player.Digest = result.Digest("search 4", digest, s.Samples, s.Lines, s.Positions, s.Playout, s.States, s.Prior, s.Hopeless, s.Margin, s.Deviation, s.FirstShare)
	}
	return player, settings.Check(&s)
}

// exactStates is the solver's budget for a table with no hidden card.
const exactStates = 200_000

type agent struct {
	*plan.Follower
	game  env.Game
	guide guide
	// A game may have neither of these.
	rules  env.Plannable
	solver *solver.Solver

	table env.State
}

// Act implements agents.Agent.
func (a *agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	if a.NeedsPlan(view, d) {
		choices, _, err := a.plan(d.Context(), view, rng, false)
		if err != nil {
			return err
		}
		a.Adopt(view, choices)
	}
	return a.Answer(d)
}

// Advise implements Adviser.
func (a *agent) Advise(ctx context.Context, view env.View, rng *env.Rand) (Advice, error) {
	a.Forget()
	choices, isExact, err := a.plan(ctx, view, rng, true)
	if err == nil && !isExact {
		err = a.guide.temper(ctx, view, rng, choices)
	}
	for i := range choices {
		choices[i].Actions = slices.Clone(choices[i].Actions)
	}
	return Advice{Choices: choices, ForCards: env.ScoringOf(a.game).Cards}, err
}

// plan ranks the next lines. They last until the next call.
func (a *agent) plan(ctx context.Context, view env.View, rng *env.Rand, mustForecast bool) (_ []Choice, isExact bool, _ error) {
	if ctx.Err() != nil {
		return nil, false, context.Cause(ctx)
	}
	if win, found := a.solve(view); found {
		return []Choice{win}, true, nil
	}
	choices, race, err := a.guide.propose(view, rng, mustForecast)
	if err == nil && race.entrants > 0 {
		err = race.run(ctx, choices)
	}
	return choices, false, err
}

// solve looks for a win, if no card is unseen.
func (a *agent) solve(view env.View) (win Choice, found bool) {
	if a.solver == nil || a.rules.Unseen(view) > 0 {
		return win, false
	}
	view.SampleInto(a.table, &env.Rand{})
	if a.solver.Solve(a.table, exactStates).Verdict != solver.Winnable {
		return win, false
	}
	win.Actions = a.solver.Actions(nil)
	for _, action := range win.Actions {
		reward, _ := a.table.Apply(action) // it is legal
		win.Value += reward
	}
	return win, true
}
