package report

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
)

// maxRemembered bounds the episodes from which the viewer's are chosen.
const maxRemembered = 2000

// maxEpisodesReplayed bounds the games whose blocking card is looked up. A test lowers it.
var maxEpisodesReplayed = 50_000

func (p *page) addDataset(ctx context.Context, source Source) error {
	opened, err := datasets.Open(source.dir)
	if err != nil {
		return err
	}
	s, agent := p.section(opened.Game, opened.GameName), opened.Contender()
	d := &outcome{
		Score:  eval.Score{Agent: opened.Agent, Ends: map[string]int{}},
		player: s.player(opened.Agent, opened.AgentKind, opened.AgentDigest, source),
		from:   source,
		lost:   eval.Endings{Placed: map[int]int{}, Blockers: map[int]int{}},
	}
	err = opened.Pair(&s.pairing, agent, func(e *datasets.Episode) error {
		d.count(opened, e)
		return ctx.Err()
	})
	d.Figures, d.starts = agent.Figures, agent.Starts
	s.pairing.Add(source.dir, agent)
	s.datasets, s.outcomes = append(s.datasets, d), append(s.outcomes, d)
	if err != nil || len(s.Viewer.Look.Lines) == 0 {
		return err
	}
	return d.findBlockers(opened)
}

func (d *outcome) count(opened *datasets.Dataset, e *datasets.Episode) {
	d.Steps += int64(e.Steps)
	d.CardsPlaced += int64(e.CardsPlaced)
	d.Ends[e.EndReason]++
	if !e.Won {
		d.lost.Placed[e.CardsPlaced]++
	}
	number, isCopy := e.Number, func(game playedGame) bool { return game.deal == e.Deal }
	if number-opened.Start < maxRemembered && !slices.ContainsFunc(d.first, isCopy) {
		d.first = append(d.first, playedGame{d, e.Deal, e.Won, func() (*eval.Playthrough, error) { return opened.Playthrough(number) }})
	}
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
