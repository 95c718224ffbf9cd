package report

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
)

// outcome is how one agent's games in an evaluation or a dataset went.
type outcome struct {
	eval.Score
	*player
	starts env.Starts
	from   Source
	// lost tallies some or all of them. An evaluation of the first release has none.
	lost eval.Endings
	// first has the first games of a dataset.
	first []playedGame
}

// evaluation is a saved one, with an outcome for each of its agents.
type evaluation struct {
	Source
	*eval.Saved
	outcomes []*outcome
}

func (p *page) addEvaluation(ctx context.Context, source Source) error {
	saved, err := eval.Load(source.dir)
	if err != nil {
		return err
	}
	s, e := p.section(saved.Game, saved.Name), &evaluation{Source: source, Saved: saved}
	for i, score := range saved.Agents {
		agent := s.player(score.Agent, score.Kind, item(saved.AgentDigests, i), source)
		e.outcomes = append(e.outcomes, &outcome{score, agent, saved.Starts, source, item(saved.Endings, i), nil})
	}
	s.Evaluations, s.outcomes = append(s.Evaluations, e), append(s.outcomes, e.outcomes...)
	return s.pairing.AddSaved(ctx, source.dir, saved)
}

// Heading names the evaluation, and says what it is of.
func (e *evaluation) Heading() string { return e.name + ": " + label(tables.Heading(&e.Report)) }

// Tables are those that eval printed.
func (e *evaluation) Tables() []*tables.Table {
	return tables.Evaluation(&e.Report, func(agent string) string { return e.of(agent).Name })
}

// item returns zero for what an earlier release did not store.
func item[T any](list []T, i int) (zero T) {
	if i < len(list) {
		return list[i]
	}
	return zero
}

// of finds one of the evaluation's agents by its stored name.
func (e *evaluation) of(agent string) *outcome {
	if i := slices.IndexFunc(e.outcomes, func(o *outcome) bool { return o.Score.Agent == agent }); i >= 0 {
		return e.outcomes[i]
	}
	return &outcome{player: &player{Name: "another agent"}}
}

// Agreement has a chart for each agent that was asked about another's games.
func (s *section) Agreement() panel {
	p := panel{Title: "Where agents differ", About: "At the positions of one agent's games that offer a choice, a bar is the share " +
		"at which the other would do the same: by stage of the game, and by the kind of action taken."}
	for _, e := range s.Evaluations {
		for _, a := range e.Agreement {
			asked, played := e.of(a.Asked).player, e.of(a.Player).player
			about := fmt.Sprintf("agrees at %s of %s choices by %s, in %s", percent(a.Share), grouped(a.Positions), played.Name, e.name)
			c := newChart(asked, about, "asked", "played", "choices_of", "agreed", "choices")
			add := func(name string, tally eval.Tally) {
				if tally.Positions > 0 {
					c.add(bar{Name: name, Colour: asked.Colour, Value: tally.Share}, asked.Name, played.Name, name, tally.Agreed, tally.Positions)
				}
			}
			for _, stage := range eval.Stages() {
				add(stage+" game", a.ByStage[stage])
			}
			for _, kind := range slices.Sorted(maps.Keys(a.ByKind)) {
				add(label(kind), a.ByKind[kind])
			}
			p.Charts = append(p.Charts, c)
		}
	}
	return p
}
