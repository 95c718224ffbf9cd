package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/usage"
)

// New returns the search that a policy leads. The policy picks among the listed lines, or among the
// actions where a game has no lines. Its playouts judge them, and then its estimate or the solver.
func New(game env.Game, model policy.Model, s Settings) (agents.Player, error) {
	afterstates, noLines := env.FindAfterstates(game)
	rules, isPlannable := game.(env.Plannable)
	if model.NewScore == nil || noLines != nil && (!isPlannable || rules.CanLoop()) {
		return agents.Player{}, usage.Errorf("search needs a policy, and a game whose actions cannot loop, such as Klondike with progress actions or Metro Solo")
	}
	if _, err := solver.New(game, solver.Options{}); err != nil && s.States > 0 {
		return agents.Player{}, usage.Errorf("%w; give search states=0", err)
	}
	return newPlayer(game, s, model.Digest, func() guide {
		g := &policyGuide{Settings: s, rules: rules, playouts: newPlayouts(game, model)}
		if noLines == nil {
			g.lister = afterstates.NewLister()
		}
		if s.States > 0 {
			g.solver, _ = solver.New(game, solver.Options{ProgressOnly: true})
		}
		return g
	})
}

type policyGuide struct {
	Settings
	// A game may lack any of these three.
	rules  env.Plannable
	lister env.Lister
	solver *solver.Solver

	playouts *playouts
	listed   [][]env.Action
	samples  []env.State
	worths   []float64
}

func (g *policyGuide) propose(view env.View, rng *env.Rand, mustForecast bool) ([]Choice, race, error) {
	choices, err := g.pick(view)
	if err != nil {
		return nil, race{}, err
	}
	isClear := len(choices) == 1 || g.lister == nil && g.rules.Unseen(view) == 0
	if !isClear && g.Hopeless > 0 {
		g.playouts.reset()
		view.SampleInto(g.playouts.start(nil, nil).table, rng)
		err = g.playouts.play(context.Background(), 0, true)
		isClear = g.playouts.games[0].reward < g.Hopeless
	}
	if isClear || err != nil {
		choices[0].IsUnjudged = true
		return choices[:1], race{}, err
	}
	// A round fills the model's batches, though only some games of it need the model at each step.
	r := race{entrants: len(choices), samples: g.Samples, roundSize: max(8, 2*g.playouts.batchSize()/len(choices)), deviation: 0.03, variance: 0.05}
	r.judge = func(ctx context.Context, lines []int, _, more int) ([]float64, error) {
		g.playouts.reset()
		for _, sample := range g.draw(view, rng, more) {
			for _, line := range lines {
				g.playouts.start(sample, choices[line].Actions)
			}
		}
		return g.judge(ctx, len(lines))
	}
	return choices, r, nil
}

func (g *policyGuide) draw(view env.View, rng *env.Rand, count int) []env.State {
	for len(g.samples) < count {
		g.samples = append(g.samples, g.playouts.game.NewState())
	}
	for _, sample := range g.samples[:count] {
		view.SampleInto(sample, rng)
	}
	return g.samples[:count]
}

// judge plays on in each game of a round, and says what it is worth.
func (g *policyGuide) judge(ctx context.Context, perSample int) ([]float64, error) {
	err := g.playouts.play(ctx, g.Playout, g.solver == nil)
	g.worths = g.worths[:0]
	for i, game := range g.playouts.games {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if g.solver != nil && i%perSample == 0 {
			g.solver.Reset(g.samples[i/perSample])
		}
		g.worths = append(g.worths, game.reward+g.solve(game))
	}
	return g.worths, err
}

// solve gives the reward still to come on a table that can be won with every card known, and nothing on one that cannot.
func (g *policyGuide) solve(game *playout) float64 {
	if g.solver == nil || game.table.Status() != env.Playing {
		return 0
	}
	switch g.solver.SolveLater(game.table, int64(g.States)).Verdict {
	case solver.Winnable:
		return 1 - game.reward
	case solver.Unwinnable:
		return 0
	}
	return undecided
}

// branch is the start that some lines share.
type branch struct {
	lines [][]env.Action
	depth int
	// regret adds up how far the policy's logit for each action fell short of that for another line's.
	regret float64
}

// pick returns the lines that the policy likes best, by a beam search.
func (g *policyGuide) pick(view env.View) (choices []Choice, _ error) {
	table := g.draw(view, &env.Rand{}, 1)[0] // any will do, as a line ends when a card is seen
	byRegret := func(a, b branch) int { return cmp.Compare(a.regret, b.regret) }
	var whole []branch
	for beam := []branch{{lines: g.list(view)}}; len(beam) > 0; {
		g.playouts.reset()
		var forks []branch
		for _, b := range beam {
			// Lines are in order, so the first and last differ as soon as any do.
			first, last := b.lines[0], b.lines[len(b.lines)-1]
			for b.depth < len(first) && first[b.depth] == last[b.depth] {
				b.depth++
			}
			if b.depth == len(first) {
				whole = append(whole, b)
			} else {
				forks = append(forks, b)
				g.playouts.start(table, first[:b.depth])
			}
		}
		beam = nil
		if err := g.playouts.score(g.playouts.games, func(i int, p *policy.Position) { beam = forks[i].split(beam, p) }); err != nil {
			return nil, err
		}
		slices.SortStableFunc(whole, byRegret)
		slices.SortStableFunc(beam, byRegret)
		whole, beam = whole[:min(len(whole), g.Lines)], beam[:min(len(beam), g.Lines)]
		beam = slices.DeleteFunc(beam, func(b branch) bool { return len(whole) == g.Lines && b.regret >= whole[g.Lines-1].regret })
	}
	for _, b := range whole {
		choices = append(choices, Choice{Actions: b.lines[0], Value: -mul(g.Prior, b.regret)})
	}
	return choices, nil
}

// list returns the actions of each line, in the order of their numbers.
func (g *policyGuide) list(view env.View) [][]env.Action {
	if g.lister == nil {
		return slices.Collect(slices.Chunk(view.Legal(nil), 1))
	}
	count := g.lister.List(view, g.rootPositions())
	g.listed = slices.Grow(g.listed[:0], count)[:count]
	for i := range g.listed {
		g.listed[i] = g.lister.Actions(g.listed[i][:0], i)
	}
	slices.SortFunc(g.listed, slices.Compare)
	return g.listed
}

// split appends a branch for each next action, given the policy's logits.
func (b branch) split(dst []branch, p *policy.Position) []branch {
	logitOf := func(line []env.Action) float64 { return float64(p.Logits[slices.Index(p.Legal, line[b.depth])]) }
	best := logitOf(slices.MaxFunc(b.lines, func(x, y []env.Action) int { return cmp.Compare(logitOf(x), logitOf(y)) }))
	for lines := b.lines; len(lines) > 0; {
		alike := 1
		for alike < len(lines) && lines[alike][b.depth] == lines[0][b.depth] {
			alike++
		}
		dst = append(dst, branch{lines[:alike], b.depth + 1, b.regret + best - logitOf(lines[0])})
		lines = lines[alike:]
	}
	return dst
}

// forecastPlayouts gives a chance to within about five points.
const forecastPlayouts = 400

// temper takes the best line's value from playouts to the end, and the others' from how far they trail it.
func (g *policyGuide) temper(ctx context.Context, view env.View, rng *env.Rand, choices []Choice) error {
	g.playouts.reset()
	for _, sample := range g.draw(view, rng, forecastPlayouts) {
		g.playouts.start(sample, choices[0].Actions)
	}
	err := g.playouts.play(ctx, toTheEnd, false)
	shift := -choices[0].Value
	for _, game := range g.playouts.games {
		shift += game.reward / forecastPlayouts
	}
	for i := range choices {
		choices[i].Value = max(choices[i].Value+shift, 0)
	}
	return err
}
