// Package search is a fair player that plans over tables sampled from its view.
//
// A planner that judges single actions by solving each sample acts as if it
// will know the hidden cards from the next move on, and so puts off every hard
// choice. This one compares whole lines instead, each running to the next card
// that is turned.
//
// Either a policy proposes the lines, or a network that values their ends does.
// For the first, start at plan, in this file: lines.go proposes, and judge.go
// judges. The second is all in valued.go. In both, a race chooses (race.go).
package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/internal/plan"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Settings are a search's budget, all counted in work so that results repeat.
type Settings struct {
	Samples int `name:"samples" range:"1 100000" default:"by game" help:"most tables sampled for one plan"`
	Lines   int `name:"lines" range:"1 256" default:"by game" help:"most lines compared in one plan"`
	Playout int `name:"playout" range:"0 1000" default:"by game" help:"actions that the policy takes after a line (or lines that a network from train td does), before the table is judged"`
	// With no States, a policy that has no estimate plays to the end.
	States   int     `name:"states" range:"0 1000000" default:"by game" help:"budget of the solver that judges a table; with 0 the policy's estimate judges"`
	Prior    float64 `name:"prior" range:"0 1" default:"by game" help:"chance of a win that one unit of the policy's log-probability is worth"`
	Endgame  int     `name:"endgame" range:"0 12" default:"by game" help:"unseen cards from which Metro Solo's chances are worked out exactly"`
	Hopeless float64 `name:"hopeless" range:"0 1" default:"by game" help:"the policy's estimate below which it follows the policy and samples nothing"`
	// Positions is only for a network from train td, and Prior and Endgame only for a policy.
	Positions int `name:"positions" range:"1 8000" default:"by game" help:"positions that a network from train td lists after each turned card"`
}

// Endgame works out exact chances, once few cards are unseen.
type Endgame interface {
	IsQuick(view env.View) bool
	Chance(view env.View, action env.Action) float64
}

// New returns the player of a game that is env.Plannable, guided by a model
// of it. newEndgame is nil for a game that has none.
func New(game env.Game, model policy.Model, settings Settings, newEndgame func() Endgame) (agents.Player, error) {
	if min(settings.Samples, settings.Lines) < 1 || min(settings.Playout, settings.States, settings.Endgame) < 0 ||
		!(min(settings.Prior, settings.Hopeless) >= 0) {
		return agents.Player{}, usage.Errorf("search needs a sample, a line and no negative setting, but got %+v", settings)
	}
	rules, ok := game.(env.Plannable)
	if !ok || rules.CanLoop() || model.NewScore == nil {
		return agents.Player{}, usage.Errorf("search needs a policy, and a game whose actions cannot loop, such as Klondike with progress actions or Metro Solo")
	}
	if _, err := solver.New(game, solver.Options{}); err != nil && settings.States > 0 {
		return agents.Player{}, usage.Errorf("%w; give search states=0", err)
	}
	if !model.HasValue {
		settings.Hopeless = 0
	}
	return agents.Player{Name: "search", Digest: result.Digest("search", model.Digest, settings.text()), New: func() agents.Agent {
		exact, _ := solver.New(game, solver.Options{ProgressOnly: true})
		a := &agent{
			Settings: settings, game: game, rules: rules, guide: newGuide(game, model, settings.Lines), solver: exact,
			sample: game.NewState(), state: game.NewState(), view: game.NewView(), root: game.NewState(),
		}
		if settings.Endgame > 0 && newEndgame != nil {
			a.endgame = newEndgame()
		}
		a.Agent = plan.NewAgent(game, a.plan)
		return a
	}}, nil
}

// text is what stored digests hold of the settings.
func (s Settings) text() string {
	return fmt.Sprintf("{%d %d %d %d %v %d %v}", s.Samples, s.Lines, s.Playout, s.States, s.Prior, s.Endgame, s.Hopeless)
}

type agent struct {
	*plan.Agent
	Settings
	game  env.Game
	rules env.Plannable
	guide *guide
	// A game may have neither of these.
	solver  *solver.Solver
	endgame Endgame

	// lines are the latest plan's, from root, a table that fits its view.
	lines []*line
	root  env.State

	// Scratch space.
	sample, state env.State
	view          env.View
	probs         []float64
	spare         []*line
}

// exactStates is the solver's budget for a table with no hidden card.
const exactStates = 200_000

// plan ranks the next lines: by the endgame if it has begun, as a win if no card
// is unseen and the solver finds one, and otherwise by a race among the policy's likeliest.
func (a *agent) plan(ctx context.Context, view env.View, rng *env.Rand) ([]Choice, error) {
	if a.isEndgame(view) {
		return a.playEndgame(view), nil
	}
	a.release(a.lines)
	a.lines = a.lines[:0]
	view.SampleInto(a.root, rng)
	canSolve := a.solver != nil && a.rules.Unseen(view) == 0
	if canSolve && a.solver.Solve(a.root, exactStates).Verdict == solver.Winnable {
		return []Choice{{Actions: a.solver.Actions(nil), Chance: plan.Unjudged}}, nil
	}
	if err := a.propose(view); err != nil {
		return nil, err
	}
	favourite := []Choice{{Actions: a.lines[0].actions, Chance: plan.Unjudged}}
	if len(a.lines) == 1 || canSolve {
		return favourite, nil
	}
	if hopeless, err := a.isHopeless(); err != nil || hopeless {
		return favourite, err
	}
	return a.race(ctx, view, rng)
}

// race ranks the lines. It takes evidence to overrule the policy.
func (a *agent) race(ctx context.Context, view env.View, rng *env.Rand) (choices []Choice, _ error) {
	r := race{samples: a.Samples, roundSize: 8, deviation: 0.03}
	for _, l := range a.lines {
		r.preferences = append(r.preferences, float64(a.Prior*log(l.prob/a.lines[0].prob)))
	}
	r.sample = func(int) {
		if view.SampleInto(a.sample, rng); a.States > 0 {
			a.solver.Reset(a.sample)
		}
	}
	r.judge = func(i int) (float64, error) { return a.judge(a.lines[i]) }
	tallies, favourite, err := r.run(ctx)
	for _, t := range tallies {
		choices = append(choices, Choice{Actions: a.lines[t.line].actions, Chance: t.chance(favourite)})
	}
	return choices, err
}

// isHopeless says whether a win is too unlikely for samples to tell the lines apart.
func (a *agent) isHopeless() (bool, error) {
	if a.Hopeless == 0 {
		return false, nil
	}
	a.state.CopyFrom(a.root)
	chance, err := a.estimate()
	return chance < a.Hopeless, err
}

func (a *agent) isEndgame(view env.View) bool {
	return a.endgame != nil && a.rules.Unseen(view) <= a.Endgame && a.endgame.IsQuick(view)
}

// playEndgame ranks the actions by their exact chances of a win.
func (a *agent) playEndgame(view env.View) (choices []Choice) {
	for _, action := range view.Legal(nil) {
		choices = append(choices, Choice{Actions: []env.Action{action}, Chance: float64(float32(a.endgame.Chance(view, action)))})
	}
	slices.SortStableFunc(choices, byChance)
	return choices
}
