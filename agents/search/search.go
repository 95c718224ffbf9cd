// Package search is a fair player that plans over tables sampled from its view.
//
// A planner that judges single actions by solving each sample acts as if it
// will know the hidden cards from the next move on, and so puts off every hard
// choice. This one compares whole lines instead, each running to the next card
// that is turned.
//
// Start at plan, in this file. A policy proposes the lines (lines.go), each is
// judged on the same samples (judge.go), and a race chooses one (race.go).
package search

import (
	"bytes"
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/usage"
)

// Settings are a search's budget, all counted in work so that results repeat.
type Settings struct {
	// Samples is the most tables that one plan samples.
	Samples int
	// Lines is the most lines that one plan compares.
	Lines int
	// Playout is how many actions the policy takes after a line, before the
	// table is judged.
	Playout int
	// States is the budget of the exact solver that judges a table. With 0,
	// the policy's own estimate is the judge; one that has none plays to the end.
	States int
	// Prior is how much chance of a win one unit of the policy's
	// log-probability is worth.
	Prior float64
	// Endgame is the number of unseen cards from which the game's Endgame is asked.
	Endgame int
	// Hopeless is the policy's estimate below which the search takes the
	// policy's favourite line, and samples nothing.
	Hopeless float64
}

// Endgame works out exact chances, once few cards are unseen.
type Endgame interface {
	IsQuick(view env.View) bool
	Chance(view env.View, action env.Action) float64
}

// New returns the player of a game that is env.Plannable, guided by a model
// of it. newEndgame is nil for a game that has none.
func New(game env.Game, guide policy.Model, settings Settings, newEndgame func() Endgame) (agents.Player, error) {
	if min(settings.Samples, settings.Lines) < 1 || min(settings.Playout, settings.States, settings.Endgame) < 0 ||
		!(min(settings.Prior, settings.Hopeless) >= 0) {
		return agents.Player{}, usage.Errorf("search needs a sample, a line and no negative setting, but got %+v", settings)
	}
	rules, ok := game.(env.Plannable)
	if !ok || rules.CanLoop() || guide.NewScore == nil {
		return agents.Player{}, usage.Errorf("search needs a policy, and a game whose actions cannot loop, such as Klondike with progress actions or Metro Solo")
	}
	if _, err := solver.New(game, solver.Options{}); err != nil && settings.States > 0 {
		return agents.Player{}, usage.Errorf("%w; give search states=0", err)
	}
	if !guide.HasValue {
		settings.Hopeless = 0
	}
	return agents.Player{Name: "search", Digest: identity.Digest("search", guide.Digest, settings), New: func() agents.Agent {
		exact, _ := solver.New(game, solver.Options{ProgressOnly: true})
		cells := game.Spec().ObservationSize()
		a := &agent{
			Settings: settings, game: game, rules: rules, guide: newAdviser(game, guide, settings.Lines), solver: exact,
			sample: game.NewState(), state: game.NewState(), view: game.NewView(), planned: game.NewState(),
			observation: make([]uint8, cells), expected: make([]uint8, cells),
		}
		if settings.Endgame > 0 && newEndgame != nil {
			a.endgame = newEndgame()
		}
		return a
	}}, nil
}

type agent struct {
	Settings
	game  env.Game
	rules env.Plannable
	guide *adviser
	// A game may have neither of these.
	solver  *solver.Solver
	endgame Endgame

	// lines are the latest plan's, the chosen one first. Of its actions, `taken`
	// have been played, which led to `planned` and should look like `expected`.
	lines    []*line
	taken    int
	planned  env.State
	expected []uint8
	judged   bool

	// Scratch space.
	sample, state env.State
	view          env.View
	observation   []uint8
	probs         []float64
	spare         []*line
}

// Act follows the current plan for as long as the view is the one that it foresaw.
func (a *agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	if d.Start || !a.isOnPlan(view) {
		a.release(a.lines)
		a.lines = a.lines[:0]
		if len(d.Legal) == 1 {
			d.Action = d.Legal[0]
			return nil
		}
		if a.endgame != nil && a.rules.Unseen(view) <= a.Endgame && a.endgame.IsQuick(view) {
			a.playEndgame(view, d)
			return nil
		}
		if err := a.plan(d.Context(), view, rng); err != nil {
			return err
		}
	}
	d.Action = a.lines[0].actions[a.taken]
	if a.judged && len(d.Legal) > 1 {
		a.reportValues(d)
	}
	a.taken++
	_, err := a.planned.Apply(d.Action)
	a.planned.ViewInto(a.view)
	a.view.Encode(a.expected)
	return err
}

func (a *agent) isOnPlan(view env.View) bool {
	view.Encode(a.observation)
	return len(a.lines) > 0 && a.taken < len(a.lines[0].actions) && bytes.Equal(a.observation, a.expected)
}

// exactStates is the solver's budget for a table with no hidden card.
const exactStates = 200_000

// plan chooses the next line: a win, if no card is unseen and the solver finds
// one, and otherwise the winner of a race among the policy's likeliest.
func (a *agent) plan(ctx context.Context, view env.View, rng *env.Rand) error {
	a.taken, a.judged = 0, false
	view.SampleInto(a.planned, rng)
	canSolve := a.solver != nil && a.rules.Unseen(view) == 0
	if canSolve && a.solver.Solve(a.planned, exactStates).Verdict == solver.Winnable {
		win := a.newLine()
		win.actions = a.solver.Actions(win.actions)
		a.lines = append(a.lines, win)
		return nil
	}
	if err := a.propose(view); err != nil || len(a.lines) == 1 || canSolve {
		return err
	}
	if hopeless, err := a.isHopeless(); err != nil || hopeless {
		return err
	}
	a.judged = true
	return a.race(ctx, view, rng)
}

// isHopeless says whether a win is too unlikely for samples to tell the lines apart.
func (a *agent) isHopeless() (bool, error) {
	if a.Hopeless == 0 {
		return false, nil
	}
	a.state.CopyFrom(a.planned)
	chance, err := a.estimate()
	return chance < a.Hopeless, err
}

// playEndgame takes the action with the best chance of a win.
func (a *agent) playEndgame(view env.View, d *agents.Decision) {
	for _, action := range d.Legal {
		d.Values = append(d.Values, float32(a.endgame.Chance(view, action)))
	}
	d.Action = d.Legal[policy.Best(d.Values)]
}

// reportValues gives each action the value of the best line that takes it
// next. One that no line takes is put a little below the worst that one does.
func (a *agent) reportValues(d *agents.Decision) {
	const untried = -1
	for range d.Legal {
		d.Values = append(d.Values, untried)
	}
	worst, played := float32(1), a.lines[0].actions[:a.taken]
	for _, l := range a.lines {
		if len(l.actions) > a.taken && slices.Equal(l.actions[:a.taken], played) {
			value := &d.Values[slices.Index(d.Legal, l.actions[a.taken])]
			*value = max(*value, float32(l.value))
			worst = min(worst, float32(l.value))
		}
	}
	for i, value := range d.Values {
		if value == untried {
			d.Values[i] = max(0, worst-priorDeviation)
		}
	}
}
