package value

import (
	"context"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/internal/plan"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// DefaultPositions is how many positions the player lists for each line that it chooses.
const DefaultPositions = 2000

// reportedLines is how many lines give the player's action values, and its advice.
const reportedLines = 5

// Player returns the player that takes the line which the model values most.
func (m Model) Player(positions int) agents.Player {
	player := agents.Player{Name: "value", New: func() agents.Agent {
		a := &agent{game: m.Game, lines: Shortlist{Ranker: m.NewRanker(), Positions: positions, Most: reportedLines}}
		a.slots = make([]slot, max(m.BatchSize, 1))
		if m.BatchSize > 1 {
			return batchAgent{a}
		}
		return a
	}}
	if m.Digest != "" {
		player.Digest = result.Digest("value", m.Digest, positions)
	}
	return player
}

type agent struct {
	game  env.Game
	lines Shortlist
	slots []slot
}

// slot is one of the games that are played side by side.
type slot struct {
	*plan.Follower
	listing Listing
	choices []plan.Choice
}

func (a *agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return a.answer([]agents.Question{{View: view, Rand: rng, Decision: d}})
}

func (a *agent) answer(questions []agents.Question) error {
	r := a.lines.Ranker
	r.Reset()
	for _, q := range questions {
		s := &a.slots[q.Slot%len(a.slots)]
		if s.Follower == nil {
			s.Follower = plan.NewFollower(a.game)
		}
		s.listing = Listing{}
		if s.NeedsPlan(q.View, q.Decision) {
			s.listing = r.Add(r.List(q.View, a.lines.Positions), false)
		}
	}
	err := r.Rank()
	for i := 0; i < len(questions) && err == nil; i++ {
		q := questions[i]
		s := &a.slots[q.Slot%len(a.slots)]
		if lines := r.Lines(s.listing); len(lines) > 0 {
			if len(questions) > 1 {
				r.List(q.View, a.lines.Positions) // the lister can spell only its latest lines
			}
			s.Adopt(q.View, a.spell(s, lines))
		}
		err = s.Answer(q.Decision)
	}
	return err
}

func (a *agent) spell(s *slot, lines []Line) []plan.Choice {
	a.lines.places = bestPlaces(a.lines.places, lines, reportedLines)
	s.choices = slices.Grow(s.choices[:0], reportedLines)[:len(a.lines.places)]
	for i, place := range a.lines.places {
		s.choices[i] = plan.Choice{Actions: a.lines.Actions(s.choices[i].Actions[:0], place), Value: lines[place].Value}
	}
	s.choices[0].IsUnjudged = len(lines) == 1
	return s.choices
}

// Advise implements search.Adviser.
func (a *agent) Advise(_ context.Context, view env.View, _ *env.Rand) (plan.Advice, error) {
	candidates, err := a.lines.Find(view, math.Inf(1), true)
	advice := plan.Advice{ForCards: env.ScoringOf(a.game).Cards}
	for _, c := range candidates {
		advice.Choices = append(advice.Choices, plan.Choice{Actions: slices.Clone(c.Actions), Value: c.Value})
	}
	return advice, err
}

// batchAgent has games played side by side, for a model that gains by it.
type batchAgent struct{ *agent }

func (b batchAgent) BatchSize() int { return len(b.slots) }

func (b batchAgent) ActBatch(questions []agents.Question) error { return b.answer(questions) }
