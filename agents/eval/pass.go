package eval

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/rollout"
)

// pass plays one player through the deals, once for each repeat.
type pass struct {
	*Config
	index, repeat int

	playerResult
	score   Score
	elapsed time.Duration
	// toAsk holds the games that the other players have still to be asked about.
	toAsk      []rollout.Game
	stepsToAsk int
	agreements []Agreement
}

// playedGame is a game, with what its worker has made of it.
type playedGame struct {
	rollout.Game
	*gameDetails
}

// gameDetails is worked out only if something asks for it.
type gameDetails struct {
	loss        *Loss
	playthrough *Playthrough
	blocker     int
}

// repeatSeed leaves the first repeat with the evaluation's own seed.
func repeatSeed(seed uint64, repeat int) uint64 {
	if repeat == 0 {
		return seed
	}
	rng := env.NewRand(seed, uint64(repeat))
	return rng.Uint64()
}

func (p *pass) play(ctx context.Context) error {
	began := time.Now()
	p.won = append(p.won, nil)
	err := rollout.Job[[]playedGame]{
		Game: p.Game, Player: p.Players[p.index], Deals: p.Deals, Seed: repeatSeed(p.Seed, p.repeat), Workers: p.Workers,
		OmitActions: !p.wantsDetails() && !p.Agreement,
		NewDigester: p.newDigester,
		Consume: func(games []playedGame) error {
			defer spareGames.Put(&games)
			return p.add(ctx, games)
		},
	}.Run(ctx)
	if err == nil {
		err = p.askOthers(ctx)
	}
	p.elapsed += time.Since(began)
	return err
}

func (p *pass) wantsDetails() bool { return p.verdicts != nil || p.Record != nil || p.saveGames != nil }

// spareGames holds slices that have been counted. Making new ones costs random play a tenth of its time.
var spareGames = sync.Pool{New: func() any { return new([]playedGame) }}

// newDigester returns the function that does, on one worker, all that takes time for a game.
func (p *pass) newDigester(ctx context.Context) func([]rollout.Game) ([]playedGame, error) {
	r, review := newReplayer(p.Game, p.Deals), &reviewer{Config: p.Config}
	wantsDetails := p.wantsDetails()
	return func(games []rollout.Game) (_ []playedGame, err error) {
		played := slices.Grow((*spareGames.Get().(*[]playedGame))[:0], len(games))[:len(games)]
		for i, game := range games {
			played[i] = playedGame{Game: game}
			if !wantsDetails {
				continue
			}
			details := &gameDetails{blocker: env.NoCard}
			if p.verdicts != nil && !game.Won() {
				if details.loss, err = review.explain(ctx, r.dealOf(game.Index), game); err != nil {
					return nil, err
				}
			}
			if p.Record != nil {
				details.playthrough = r.playthrough(p.score.Agent, game.Index, game.Actions)
				details.playthrough.Repeat, details.playthrough.Loss = p.repeat, details.loss
			}
			if p.saveGames != nil && !game.Won() {
				details.blocker = r.blocker(game.Index, game.Actions)
			}
			played[i].gameDetails = details
		}
		return played, nil
	}
}

// add counts consecutive games.
func (p *pass) add(ctx context.Context, games []playedGame) error {
	var ends [env.Abandoned + 1]int
	for i := range games {
		game := &games[i]
		p.won[p.repeat].put(game.Index, game.Won())
		ends[game.Status]++
		p.score.Steps += int64(game.Steps)
		p.score.CardsPlaced += int64(game.Placed)
		if game.gameDetails != nil {
			if err := p.addDetails(game); err != nil {
				return err
			}
		}
	}
	for status, count := range ends {
		if count > 0 {
			p.score.Ends[env.Status(status).String()] += count
		}
	}
	if p.saveGames != nil {
		if err := p.saveGames(p.index, p.repeat, games); err != nil {
			return err
		}
	}
	p.Progress(len(games))
	if p.Agreement && p.repeat == 0 {
		return p.queueToAsk(ctx, games)
	}
	return nil
}

func (p *pass) addDetails(game *playedGame) error {
	if p.verdicts != nil {
		p.score.Review.count(p.verdicts.of(game.Index), game.loss)
	}
	if p.saveGames != nil {
		p.endings.count(game)
		if p.repeat == 0 && (p.keptSteps < maxKeptSteps || game.Index == 0) {
			p.firstGames = append(p.firstGames, keptGame{game.Actions, game.loss})
			p.keptSteps += game.Steps
		}
	}
	if p.Record == nil {
		return nil
	}
	return p.Record(game.playthrough)
}
