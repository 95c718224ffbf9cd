package search

import (
	"context"
	"math"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/usage"
)

// NewValued returns the search that a value model leads. It takes the model's best lines, and
// looks past every card that each may show. Then the closest race, on samples that the model plays on.
func NewValued(model value.Model, s Settings) (agents.Player, error) {
	if s.States > 0 && solver.NewJudge(model.Game) == nil {
		return agents.Player{}, usage.Errorf("search: no solver can judge the lines of %s; leave out states", model.Game.Spec().Name)
	}
	return newPlayer(model.Game, s, model.Digest, func() guide {
		v := &valued{Settings: s, lines: value.Shortlist{Ranker: model.NewRanker(), Positions: s.rootPositions(), Most: s.Lines}}
		if s.States > 0 {
			v.solver = solver.NewJudge(model.Game)
		}
		return v
	})
}

// Races reports whether a search that a value model leads draws any samples.
func (s Settings) Races() bool { return s.States > 0 || s.Playout > 1 }

type valued struct {
	Settings
	lines  value.Shortlist
	solver solver.Judge
	// outcomes has the best line after each card, for each of ends. Those are in the order of the model's first look.
	outcomes value.Outcomes
	ends     []*value.Line
	// places gives each choice's place among them.
	places  map[*value.Candidate]int
	choices []Choice

	// Scratch space for a round of the race.
	walks  value.Walks
	decks  []uint8
	worths []float64
}

// These did best on validation deals.
const (
	// solverShare is the solver's part in a sample's worth. The model has the rest.
	solverShare = 0.45
	// undecided is the worth of a table that outlasts the solver's budget.
	undecided = 0.25
	// fairOdds scales a forecast's odds, which run high where the solver knows the cards to come.
	fairOdds = 0.9
)

func (v *valued) propose(view env.View, rng *env.Rand, mustForecast bool) ([]Choice, race, error) {
	margin := mul(v.Margin, float64(v.Lines))
	if mustForecast {
		margin = math.Inf(1)
	}
	v.lines.Remember()
	candidates, err := v.lines.Find(view, margin, mustForecast)
	if err != nil {
		return nil, race{}, err
	}
	best := candidates[0]
	if isClear := len(candidates) == 1 || best.Value < v.Hopeless; isClear && !mustForecast {
		return []Choice{{Actions: best.Actions, IsUnjudged: true}}, race{}, nil
	}
	if err := v.lookAhead(candidates, rng); err != nil {
		return nil, race{}, err
	}
	v.choices = v.choices[:0]
	for _, c := range candidates {
		v.choices = append(v.choices, Choice{Actions: c.Actions, Value: c.Value})
	}
	return v.choices, v.race(view, candidates, rng, mustForecast), nil
}

// lookAhead moves each line's value towards the mean of the best lines after it, and sorts them.
func (v *valued) lookAhead(candidates []*value.Candidate, rng *env.Rand) error {
	v.ends, v.places = v.ends[:0], map[*value.Candidate]int{}
	for i, c := range candidates {
		v.ends, v.places[c] = append(v.ends, &c.Line), i
	}
	if err := v.outcomes.Find(v.lines.Ranker, v.ends, v.Positions, rng); err != nil || len(v.outcomes.Unseen()) == 0 {
		return err
	}
	for i, c := range candidates {
		c.Value = mul(v.FirstShare, c.Value) + mul(1-v.FirstShare, v.outcomes.Mean(i))
	}
	value.SortByValue(candidates)
	return nil
}

// race enters the lines that are close to the best.
func (v *valued) race(view env.View, candidates []*value.Candidate, rng *env.Rand, mustForecast bool) race {
	best, unseen := candidates[0], len(v.outcomes.Unseen())
	open := value.Openness(&best.Line)
	r := race{samples: 1 + int(mul(float64(v.Samples-1), open)), roundSize: max(unseen, 16), deviation: mul(v.Deviation, open) + 1e-9}
	r.variance = mul(125, mul(v.Deviation, v.Deviation))
	for r.entrants < len(candidates) && best.Value-candidates[r.entrants].Value <= 2*r.deviation {
		r.entrants++
	}
	if !v.Races() || unseen == 0 || r.entrants == 1 && !mustForecast {
		return race{}
	}
	if mustForecast {
		r.roundSize = r.samples
	}
	if v.solver != nil {
		v.solver.Reset(view)
	}
	r.judge = func(ctx context.Context, lines []int, drawn, more int) ([]float64, error) {
		v.decks = v.decks[:0]
		for sample := range more {
			v.decks = value.AppendDeck(v.decks, v.outcomes.Unseen(), (drawn+sample)%unseen, unseen, rng)
		}
		v.walks.Reset()
		for sample := range more {
			for _, line := range lines {
				v.start(candidates[line], v.decks[sample*unseen:][:unseen], (drawn+sample)%unseen)
			}
		}
		return v.judge(ctx, len(lines))
	}
	return r
}

// start begins a walk after the first card of a deck, as the look past that card has left it.
func (v *valued) start(c *value.Candidate, deck []uint8, first int) {
	after := v.outcomes.Of(v.places[c])[first]
	if shown := len(deck) - len(after.Deck); shown == 1 {
		v.walks.Start(v.lines.Ranker, &after.Line, deck[:len(deck)-1])
		return
	}
	// Its cards under the top one were not this deck's.
	w := v.walks.Start(v.lines.Ranker, &c.Line, deck)
	w.Value = after.Value
}

// judge says how much better each walk comes to stand than the model expects after its first card.
func (v *valued) judge(ctx context.Context, perSample int) ([]float64, error) {
	walks := v.walks.InUse
	v.worths = v.worths[:0]
	for _, w := range walks {
		v.worths = append(v.worths, -w.Value)
	}
	for played := 2; played <= v.Playout; played++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := v.lines.Follow(walks, v.Positions, played == v.Playout); err != nil {
			return nil, err
		}
	}
	unseen := len(v.outcomes.Unseen())
	for i, w := range walks {
		if v.solver != nil && i%perSample == 0 {
			v.solver.Deal(v.decks[i/perSample*unseen:][:unseen])
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		v.worths[i] += v.worthOf(w)
	}
	return v.worths, nil
}

func (v *valued) worthOf(w *value.Walk) float64 {
	if v.solver == nil || w.IsDecided() {
		return w.Value
	}
	verdict := undecided
	if won, lost := v.solver.Solve(w.End, int64(v.States)); won {
		verdict = 1
	} else if lost {
		verdict = 0
	}
	return w.Value + mul(solverShare, verdict-w.Value)
}

func (v *valued) temper(_ context.Context, _ env.View, _ *env.Rand, choices []Choice) error {
	if v.solver == nil {
		return nil
	}
	for i, c := range choices {
		choices[i].Value = fairOdds * c.Value / (fairOdds*c.Value + (1 - c.Value))
	}
	return nil
}
