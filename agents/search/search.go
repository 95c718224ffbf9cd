// Package search is a fair player that plans over tables sampled from its view.
//
// A planner that judges single actions by solving each sample acts as if it
// will know the hidden cards from the next move on, and so puts off every hard
// choice. This one compares whole lines instead, each running to the next card
// that is turned. A policy proposes the lines, and every line is judged on the
// same samples until the best is clear.
package search

import (
	"bytes"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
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
	// the policy's own estimate is the judge.
	States int
	// Prior is how much chance of a win one unit of the policy's
	// log-probability is worth.
	Prior float64
}

// New returns the player of a Klondike game with progress actions, or of a
// Metro Solo game, guided by a policy that fits it.
func New(game env.Game, guide *policy.Policy, settings Settings) (agents.Player, error) {
	if settings.Samples < 1 || settings.Lines < 1 || settings.Playout < 0 || settings.States < 0 || !(settings.Prior >= 0) {
		return agents.Player{}, usage.Errorf("search needs a sample, a line and no negative setting, but got %+v", settings)
	}
	if _, err := newKnowledge(game); err != nil {
		return agents.Player{}, err
	}
	features, err := guide.FeatureSet(game)
	if err != nil {
		return agents.Player{}, err
	}
	return agents.Player{Name: "search", New: func() agents.Agent {
		// Neither can fail for a game that passed above.
		knowledge, _ := newKnowledge(game)
		exact, _ := solver.New(game, solver.Options{ProgressOnly: true})
		cells := game.Spec().ObservationSize()
		return &agent{
			Settings: settings, game: game, knowledge: knowledge, scorer: guide.NewScorer(features), solver: exact,
			sample: game.NewState(), state: game.NewState(), view: game.NewView(), planned: game.NewState(),
			observation: make([]uint8, cells), expected: make([]uint8, cells),
		}
	}}, nil
}

type agent struct {
	Settings
	game      env.Game
	knowledge knowledge
	scorer    *policy.Scorer
	solver    *solver.Solver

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
	legal         []env.Action
	probs         []float64
	spare         []*line
}

// Act follows the current plan for as long as the view is the one that it
// foresaw. No plan foresees an opening, so none outlives its episode.
func (a *agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	view.Encode(a.observation)
	if len(a.lines) == 0 || a.taken == len(a.lines[0].actions) || !bytes.Equal(a.observation, a.expected) {
		a.release(a.lines)
		if a.lines = a.lines[:0]; len(d.Legal) == 1 {
			d.Action = d.Legal[0]
			return nil
		}
		a.plan(view, rng)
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

// exactStates is the solver's budget for a table with no hidden card.
const exactStates = 200_000

func (a *agent) plan(view env.View, rng *env.Rand) {
	a.taken, a.judged = 0, false
	view.SampleInto(a.planned, rng)
	allSeen := a.knowledge.unseen(view) == 0
	if allSeen && a.solver.Solve(a.planned, exactStates).Verdict == solver.Winnable {
		win := a.newLine()
		win.actions = a.solver.Actions(win.actions)
		a.lines = append(a.lines, win)
		return
	}
	a.propose(view)
	if a.judged = len(a.lines) > 1 && !allSeen; a.judged {
		a.race(view, rng)
	}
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
			d.Values[i] = max(0, worst-spread)
		}
	}
}
