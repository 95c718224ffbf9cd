package report

import (
	"cmp"
	"context"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/stats"
)

const (
	// maxEpisodesRead bounds the rows that say how a dataset's games end.
	maxEpisodesRead = 1_000_000
	// maxRemembered bounds the episodes from which the viewer's are chosen.
	maxRemembered = 2000
)

// maxEpisodesReplayed bounds the games whose blocking card is looked up. A test lowers it.
var maxEpisodesReplayed = 50_000

func (p *page) addDataset(ctx context.Context, source Source) error {
	opened, err := datasets.Open(source.dir)
	if err != nil {
		return err
	}
	s, totals := p.section(opened.Game, opened.GameName), opened.Totals()
	d := &outcome{
		Score:  eval.Score{Episodes: totals.Episodes, Wins: totals.Wins, WinRate: share(totals.Wins, totals.Episodes), Ends: map[string]int{}},
		player: s.player(opened.Agent, opened.AgentDigest, source),
		Deals:  deals{opened.Split, cmp.Or(string(opened.Split), opened.DealsDigest, source.name), opened.Start, totals.Episodes, 1},
		from:   source,
		lost:   eval.Endings{Placed: map[int]int{}, Blockers: map[int]int{}},
	}
	s.datasets, s.outcomes = append(s.datasets, d), append(s.outcomes, d)
	if err := d.readEpisodes(ctx, opened); err != nil || len(s.Viewer.Look.Lines) == 0 {
		return err
	}
	return d.findBlockers(opened)
}

func (d *outcome) readEpisodes(ctx context.Context, opened *datasets.Dataset) error {
	seen, distinct := map[string]bool{}, d.Episodes
	for e, err := range opened.Slice(0, maxEpisodesRead).Episodes() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		d.Steps += int64(e.Steps)
		d.CardsPlaced += int64(e.CardsPlaced)
		d.Ends[e.EndReason]++
		if !e.Won {
			d.lost.Placed[e.CardsPlaced]++
		}
		if number := e.Number; seen[e.Deal] {
			distinct-- // a list may repeat a deal, which makes the rate no surer
		} else if len(d.first) < maxRemembered {
			d.first = append(d.first, playedGame{d, e.Deal, e.Won, func() (*eval.Playthrough, error) { return opened.Playthrough(number) }})
		}
		if opened.Split == "" {
			seen[e.Deal] = true
		}
	}
	d.CI95 = stats.WilsonOfRate(d.WinRate, float64(max(distinct, 1)), 0.95)
	return nil
}

// findBlockers goes through a dataset's first lost games, to count the cards that ended them.
func (d *outcome) findBlockers(opened *datasets.Dataset) error {
	game, err := findGame(opened.Game)
	if err != nil {
		return err
	}
	state, view := game.NewState(), game.NewView()
	var actions []env.Action
	for position, err := range opened.Slice(0, maxEpisodesReplayed).Replay(game) {
		if err != nil {
			return err
		}
		actions = append(actions[:position.Step.Number], position.Step.Action)
		if position.Episode.Won || len(actions) < position.Episode.Steps {
			continue
		}
		deal, _ := env.ParseStart(game, position.Episode.Deal) // Replay has checked the deal and the actions
		_ = env.Replay(state, deal, actions, nil)
		state.ViewInto(view)
		if blockable, ok := view.(env.Blockable); ok && blockable.Blocker() != env.NoCard {
			d.lost.Blockers[blockable.Blocker()]++
		}
	}
	return nil
}
