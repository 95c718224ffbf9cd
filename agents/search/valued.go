package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/internal/plan"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/env/klondike/solver"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// NewValued returns the search of Klondike that a network from train td leads. It takes
// the network's best lines, looks past every card that each may turn, and then has
// the solver judge the closest on samples whose hidden cards are fixed by turn.
func NewValued(game env.Game, network *value.Network, s Settings) (agents.Player, error) {
	if err := lines.Check(game); err != nil {
		return agents.Player{}, err
	}
	if min(s.Samples, s.Lines, s.Positions) < 1 || min(s.Playout, s.States) < 0 {
		return agents.Player{}, usage.Errorf("search needs a sample, a line, a position and no negative setting, but got %+v", s)
	}
	digest := result.Digest("valued search", network.Digest(), s.Samples, s.Lines, s.Positions, s.Playout, s.States, s.Hopeless)
	return agents.Player{Name: "search", Digest: digest, New: func() agents.Agent {
		v := &valued{Settings: s, ranker: network.NewRanker(), speller: lines.NewSpeller(game), solver: solver.NewJudge(game.(*klondike.Game).Rules())}
		v.Agent = plan.NewAgent(game, func(ctx context.Context, view env.View, rng *env.Rand) ([]Choice, error) {
			return v.plan(ctx, view, rng, false)
		})
		return v
	}}, nil
}

type valued struct {
	*plan.Agent
	Settings
	ranker  *value.Ranker
	speller *lines.Speller
	solver  *solver.Judge

	// unseen holds the plan's unseen cards, and turns the same in a sample's order, the last turned first.
	unseen, turns []uint8
	candidates    []*candidate
}

// candidate is a line that is being compared.
type candidate struct {
	Choice
	end lines.Position
	// sequels has the network's best line after each card that may be turned.
	sequels [52]sequel
}

// sequel is the best line of a position. Unless the game is decided, it has an end.
type sequel struct {
	chance    float64
	isDecided bool
	end       lines.Position
	start     solver.Start
}

// These did best on validation deals. Leads are in chances of a win.
const (
	// rootWidth is how many times more positions the first listing has than later ones.
	rootWidth = 12
	// leadForEachLine, times the lines compared, is how far one may trail by the network's first look.
	leadForEachLine = 0.018
	// solverShare is the solver's part in a sample's worth. The network has the rest.
	solverShare = 0.45
	// solverDeviation is how much the solver is expected to change a lead in an even game.
	solverDeviation = 0.02
	// fairOdds scales a forecast's odds, which run high: the solver knows the cards to come, and the best of several estimates is taken.
	fairOdds = 0.9
)

// Advise implements Adviser.
func (v *valued) Advise(ctx context.Context, view env.View, rng *env.Rand) ([]Choice, error) {
	v.Forget()
	choices, err := v.plan(ctx, view, rng, true)
	for i, c := range choices {
		choices[i].Chance = fairOdds * c.Chance / (fairOdds*c.Chance + (1 - c.Chance))
	}
	return choices, err
}

// plan ranks the next lines. Unless it must forecast, it spends nothing where the choice is clear.
func (v *valued) plan(ctx context.Context, view env.View, rng *env.Rand, mustForecast bool) ([]Choice, error) {
	root := v.speller.Read(view)
	v.unseen = root.AppendUnseen(v.unseen[:0])
	all := v.propose(root, mustForecast)
	switch {
	case len(all) == 0:
		return []Choice{{Actions: v.speller.PlayOut(nil)}}, nil
	case len(v.unseen) == 0:
		return []Choice{{Actions: all[0].Actions, Chance: 1}}, nil
	case !mustForecast && (len(all) == 1 || all[0].Chance < v.Hopeless):
		return []Choice{{Actions: all[0].Actions, Chance: plan.Unjudged}}, nil
	}
	for _, c := range all {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		v.lookAhead(c)
	}
	slices.SortStableFunc(all, func(x, y *candidate) int { return byChance(x.Choice, y.Choice) })
	if v.States > 0 || v.Playout > 1 {
		v.solver.Reset(root)
		if err := v.race(ctx, all, rng, mustForecast); err != nil {
			return nil, err
		}
	}
	choices := make([]Choice, len(all))
	for i, c := range all {
		choices[i] = c.Choice
	}
	slices.SortStableFunc(choices, byChance)
	return choices, nil
}

// propose returns the network's best lines, best first.
func (v *valued) propose(root *lines.Position, evenPoorOnes bool) []*candidate {
	logits := v.ranker.Logits(root, value.Width(min(rootWidth*v.Positions, lines.MaxPositions)))
	order := make([]int, len(logits))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(logits[j], logits[i]) })
	count, floor := 0, 0.0
	for _, i := range order {
		chance := value.Chance(logits[i])
		if count == v.Lines || chance < floor {
			break
		}
		if count == len(v.candidates) {
			v.candidates = append(v.candidates, &candidate{})
		}
		c := v.candidates[count]
		c.Choice = Choice{Actions: v.speller.Line(nil, &v.ranker.Lister, i), Chance: chance}
		v.ranker.End(i, &c.end)
		if count++; count == 1 && !evenPoorOnes {
			floor = chance - float64(float64(leadForEachLine*float64(v.Lines))*openness(chance))
		}
	}
	return v.candidates[:count]
}

// openness is 1 for an even game, and 0 for one that is decided. Differences between lines scale with it.
func openness(chance float64) float64 { return float64(2 * math.Sqrt(float64(chance*(1-chance)))) }

// lookAhead sets a line's chance to the mean of its sequels'.
func (v *valued) lookAhead(c *candidate) {
	c.Chance = 0
	for _, card := range v.unseen {
		v.findSequel(&c.sequels[card], c.end, card)
		c.Chance += c.sequels[card].chance / float64(len(v.unseen))
	}
}

func (v *valued) findSequel(dst *sequel, end lines.Position, card uint8) {
	end.Turn(card)
	logits := v.ranker.Logits(&end, value.Width(v.Positions))
	dst.chance, dst.isDecided = value.Chance(value.Best(logits)), len(logits) == 0 || end.Unseen() == 0
	if !dst.isDecided {
		v.ranker.End(policy.Best(logits), &dst.end)
	}
}

// race corrects the chances of the lines that are close to the best, by what samples add to their sequels' chances.
func (v *valued) race(ctx context.Context, all []*candidate, rng *env.Rand, mustForecast bool) error {
	best, open := all[0].Chance, openness(all[0].Chance)
	r := race{samples: 1 + int(float64(v.Samples-1)*open), roundSize: max(len(v.unseen), 16), deviation: float64(solverDeviation*open) + 1e-9}
	for _, c := range all {
		if best-c.Chance > float64(2*r.deviation) {
			break
		}
		r.preferences = append(r.preferences, c.Chance-best)
	}
	if mustForecast {
		r.roundSize = r.samples
	} else if len(r.preferences) == 1 {
		return nil
	}
	for _, c := range all[:len(r.preferences)] {
		for _, card := range v.unseen {
			v.prepare(&c.sequels[card])
		}
	}
	r.sample = func(number int) { v.sample(number, rng) }
	r.judge = func(i int) (float64, error) { return v.surprise(all[i]), nil }
	tallies, surprise, err := r.run(ctx)
	if err != nil {
		return err
	}
	for _, c := range all[len(tallies):] {
		c.Chance = min(max(c.Chance+surprise, 0), 1)
	}
	for _, t := range tallies {
		all[t.line].Chance = t.chance(best + surprise)
	}
	return nil
}

func (v *valued) prepare(s *sequel) {
	if v.States > 0 && !s.isDecided {
		s.start = v.solver.Read(&s.end)
	}
}

// sample orders the unseen cards. Each comes first in turn.
func (v *valued) sample(number int, rng *env.Rand) {
	v.turns = append(v.turns[:0], v.unseen...)
	first, last := number%len(v.turns), len(v.turns)-1
	v.turns[first], v.turns[last] = v.turns[last], v.turns[first]
	rng.Shuffle(v.turns[:last])
	v.solver.Deal(v.turns)
}

// surprise says how much better a line stands on the sample than the network expects after its first card.
func (v *valued) surprise(c *candidate) float64 {
	last := len(v.turns) - 1
	s := c.sequels[v.turns[last]]
	expected := s.chance
	for played := 1; played < v.Playout && !s.isDecided; played++ {
		v.findSequel(&s, s.end, v.turns[last-played])
		v.prepare(&s)
	}
	if s.isDecided || v.States == 0 {
		return s.chance - expected
	}
	verdict := undecided
	if won, lost := v.solver.Solve(&s.start, int64(v.States)); won {
		verdict = 1
	} else if lost {
		verdict = 0
	}
	return s.chance + float64(solverShare*(verdict-s.chance)) - expected
}
