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
	Agreement   []eval.Agreement
}

// Player returns the player of one of the agents, by its stored name.
func (w winRates) Player(agent string) *player {
	if i := slices.IndexFunc(w.Rows, func(row winRate) bool { return row.Agent == agent }); i >= 0 {
		return w.Rows[i].Player
	}
	return newPlayer(agent, "")
}

type winRate struct {
	eval.Score
	Player *player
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
	chart := winRates{Source: label(dir), Deals: describeDeals(saved.Split, saved.Start, saved.Episodes, saved.Seed), Pairs: saved.Pairs, Agreement: saved.Agreement}
	if saved.Repeats > 1 {
		chart.Deals += fmt.Sprintf(", each played %d times", saved.Repeats)
	}
	reach := 0.01
	for _, pair := range saved.Pairs {
		reach = min(max(reach, math.Abs(pair.CI95[0]), math.Abs(pair.CI95[1])), 1)
	}
	chart.Differences = axis{low: -1.05 * reach, high: 1.05 * reach}
	for i, score := range saved.Agents {
		digest := ""
		if i < len(saved.AgentDigests) {
			digest = saved.AgentDigests[i]
		}
		row := winRate{score, s.player(score.Agent, digest)}
		chart.Rows = append(chart.Rows, row)
		lost, err := s.findLosses(ctx, saved, i)
		if err != nil {
			return err
		}
		s.addEnding(row, chart.Source, lost)
	}
	s.WinRates = append(s.WinRates, chart)
	if err := s.showExamples(chart, saved); err != nil {
		return usage.Damagedf("%s is damaged (%w); run the evaluation again", filepath.Join(dir, eval.SavedFile), err)
	}
	return nil
}

// firstAgents has today's name for each quick agent of the first release.
var firstAgents = map[string]string{"random": "random", "heuristic": "heuristic", "advice": "advice", "policy": "policy:version=1"}

const maxPlayedAgain = 5000

// findLosses says where the i-th agent's lost games stopped. The first release did
// not store that, so its games are played again. It returns nil if they cannot be.
func (s *section) findLosses(ctx context.Context, saved *eval.Saved, i int) (*losses, error) {
	score := saved.Agents[i]
	if i < len(saved.Endings) {
		return &losses{games: score.Episodes, Endings: saved.Endings[i]}, nil
	}
	if s.game == nil || firstAgents[score.Agent] == "" {
		return nil, nil
	}
	deals := saved.Split.Deals(saved.Start, min(saved.Episodes, maxPlayedAgain))
	player, err := catalog.Parse(s.game, firstAgents[score.Agent], nil)
	if err != nil || deals.Check() != nil {
		return nil, nil
	}
	lost := &losses{}
	result, err := eval.Run(ctx, eval.Config{
		Game: s.game, Players: []agents.Player{player}, Deals: deals, Seed: saved.Seed,
		Record: func(game *eval.Playthrough) error { return lost.addGame(s.game, game.Deal, game.Actions) },
	})
	if err != nil || lost.games == saved.Episodes && result.Agents[0].Wins != score.Wins {
		return nil, err // the agent has changed since
	}
	return lost, nil
}
