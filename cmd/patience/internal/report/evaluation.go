package report

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// winRates is a chart of the agents that played one set of deals.
type winRates struct {
	Source, Deals string
	Rows          []winRate
	// Pairs are drawn on Differences, which has zero in its middle.
	Pairs       []eval.Pair
	Differences axis
}

type winRate struct {
	eval.Score
	Colour int
}

// Rates returns the axis that all of a game's win rates share.
func (s *section) Rates() axis {
	high := 0.0
	for _, chart := range s.WinRates {
		for _, row := range chart.Rows {
			high = max(high, row.CI95[1])
		}
	}
	return newAxis(0, min(high, 1), 5, wholePercent)
}

// Paired returns the evaluations of more than one agent.
func (s *section) Paired() []winRates {
	return slices.DeleteFunc(slices.Clone(s.WinRates), func(w winRates) bool { return len(w.Pairs) == 0 })
}

func describeDeals(split env.Split, start int64, count int, seed uint64) string {
	if split == "" {
		split = "listed"
	}
	return label(fmt.Sprintf("%s %s deals from number %d, seed %d", grouped(count), split, start, seed))
}

func (p *page) addEvaluation(ctx context.Context, dir string) error {
	saved, err := eval.Load(dir)
	if err != nil {
		return err
	}
	s := p.section(saved.Game, saved.Name)
	chart := winRates{Source: label(dir), Deals: describeDeals(saved.Split, saved.Start, saved.Episodes, saved.Seed), Pairs: saved.Pairs}
	reach := 0.01
	for _, pair := range saved.Pairs {
		reach = min(max(reach, math.Abs(pair.CI95[0]), math.Abs(pair.CI95[1])), 1)
	}
	chart.Differences = axis{low: -1.05 * reach, high: 1.05 * reach}
	for _, score := range saved.Agents {
		row := winRate{score, s.colour(filepath.Clean(score.Agent))}
		chart.Rows = append(chart.Rows, row)
		lost, err := s.playAgain(ctx, &saved.Report, score)
		if err != nil {
			return err
		}
		s.addEnding(row, chart.Source, lost)
	}
	s.WinRates = append(s.WinRates, chart)
	if err := s.showExamples(chart.Source, saved); err != nil {
		return usage.Errorf("%s is damaged (%w); run the evaluation again", filepath.Join(dir, eval.SavedFile), err)
	}
	return nil
}

// quickAgents take no file and little time, so a report can afford to play them.
var quickAgents = []string{"random", "heuristic", "advice", "policy"}

const maxPlayedAgain = 5000

// playAgain finds where an agent's lost games stopped, which an evaluation does
// not store. It returns nil if they cannot be played again just as they were.
func (s *section) playAgain(ctx context.Context, report *eval.Report, score eval.Score) (*losses, error) {
	split, err := env.ParseSplit(string(report.Split))
	if err != nil || s.game == nil || !slices.Contains(quickAgents, score.Agent) {
		return nil, nil
	}
	player, err := catalog.Parse(s.game, score.Agent, nil)
	if err != nil {
		return nil, nil
	}
	deals, lost, end := split.Deals(report.Start, min(report.Episodes, maxPlayedAgain)), newLosses(s.game), &lastState{}
	runner := agents.NewRunner(s.game, player.New(), report.Seed)
	runner.Observer = end
	for i := range deals.Len() {
		if _, err := runner.Play(ctx, deals, i); err != nil {
			return nil, err
		}
		lost.addState(end.State)
	}
	if lost.games == report.Episodes && lost.games-lost.count != score.Wins {
		return nil, nil // the agent has changed since
	}
	return lost, nil
}

// lastState keeps the state in which an episode ends.
type lastState struct{ env.State }

func (l *lastState) Before(env.State, env.View, *agents.Decision) {}

func (l *lastState) After(state env.State, _ float64) { l.State = state }
