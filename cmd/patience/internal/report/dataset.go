package report

import (
	"context"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

const (
	// maxEpisodesRead bounds the rows that say how a dataset's games end.
	maxEpisodesRead     = 1_000_000
	maxEpisodesReplayed = 10_000
	// maxRemembered bounds the episodes from which the viewer's are chosen.
	maxRemembered = 2000
	// The viewer shows a few deals for each of the first pairs of datasets.
	maxDatasetPairs = 4
	dealsOfAPair    = 3
)

// dataset is an open dataset, and how its first games went.
type dataset struct {
	*datasets.Dataset
	name   string
	player *player
	first  []outcome
}

type outcome struct {
	episode int64
	deal    string
	won     bool
}

func (p *page) addDataset(ctx context.Context, dir string) error {
	opened, err := datasets.Open(dir)
	if err != nil {
		return err
	}
	s, d := p.section(opened.Game, opened.GameName), &dataset{Dataset: opened, name: label(dir)}
	read, lost := eval.Score{Agent: d.Agent, Ends: map[string]int{}}, &losses{}
	for e, err := range d.Slice(0, maxEpisodesRead).Episodes() {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
		read.Episodes, read.Steps = read.Episodes+1, read.Steps+int64(e.Steps)
		read.CardsPlaced += int64(e.CardsPlaced)
		read.Ends[knownReason(e.EndReason)]++
		lost.add(e.Won, e.CardsPlaced)
		if len(d.first) < maxRemembered {
			d.first = append(d.first, outcome{e.Number, e.Deal, e.Won})
		}
	}
	if lost.Blockers, err = s.findBlockers(d); err != nil {
		return err
	}
	d.player = s.player(d.Agent, d.AgentDigest)
	s.addEnding(winRate{read, d.player}, d.name, lost)
	totals := d.Totals()
	whole := eval.Score{
		Agent: d.Agent, Episodes: totals.Episodes, Wins: totals.Wins,
		WinRate: share(totals.Wins, totals.Episodes), CI95: eval.Wilson(totals.Wins, totals.Episodes, 0.95),
	}
	deals := "a dataset on " + describeDeals(d.Split, d.Start, totals.Episodes, d.Seed)
	s.WinRates = append(s.WinRates, winRates{Source: d.name, Deals: deals, Rows: []winRate{{whole, d.player}}})
	s.datasets = append(s.datasets, d)
	return nil
}

// findBlockers replays a dataset's first games, to count the cards that ended them.
func (s *section) findBlockers(d *dataset) (map[int]int, error) {
	if len(s.Viewer.Look.Lines) == 0 {
		return nil, nil
	}
	var lost losses
	var actions []env.Action
	for position, err := range d.Slice(0, maxEpisodesReplayed).Replay(s.game) {
		if err != nil {
			return nil, err
		}
		actions = append(actions[:position.Step.Number], position.Step.Action)
		if len(actions) < position.Episode.Steps {
			continue
		}
		if err := lost.addGame(s.game, position.Episode.Deal, actions); err != nil {
			return nil, err
		}
	}
	return lost.Blockers, nil
}

// showDatasets puts deals on which two datasets differ in the viewer, and then
// each dataset's first win and first loss.
func (s *section) showDatasets() error {
	if len(s.Viewer.Look.Places) == 0 {
		return nil
	}
	var shown [][]pick
	for i, a := range s.datasets {
		for _, b := range s.datasets[i+1:] {
			if len(shown) < maxDatasetPairs*dealsOfAPair {
				shown = append(shown, differences(a, b)...)
			}
		}
	}
	for _, d := range s.datasets {
		wanted := map[bool]bool{true: true, false: true}
		for _, game := range d.first {
			if wanted[game.won] {
				wanted[game.won] = false
				shown = append(shown, []pick{{d, game.episode}})
			}
		}
	}
	for _, picks := range shown {
		if err := s.showPicks(picks); err != nil {
			return err
		}
	}
	return nil
}

// pick is an episode of a dataset.
type pick struct {
	*dataset
	episode int64
}

// differences returns a few deals that one dataset won and the other lost, winner first.
func differences(a, b *dataset) (found [][]pick) {
	inA := map[string]outcome{}
	for _, game := range a.first {
		inA[game.deal] = game
	}
	for _, game := range b.first {
		if other, both := inA[game.deal]; both && other.won != game.won && len(found) < dealsOfAPair {
			pair := []pick{{a, other.episode}, {b, game.episode}}
			if game.won {
				pair[0], pair[1] = pair[1], pair[0]
			}
			found = append(found, pair)
		}
	}
	return found
}

func (s *section) showPicks(picks []pick) error {
	var games []playedGame
	for _, pick := range picks {
		game, err := pick.Playthrough(pick.episode)
		if err != nil {
			return err
		}
		games = append(games, playedGame{game, pick.player})
	}
	source := picks[0].name
	if len(picks) > 1 {
		source = "Datasets compared"
	}
	if err := s.show(source, games); err != nil {
		return usage.Damagedf("%s is damaged (%w); check it with patience verify", picks[0].name, err)
	}
	return nil
}
