package eval

import (
	"context"
	"fmt"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/result"
)

// notes is what a worker works out for a game beside its record.
type notes struct {
	Loss *Loss
	// Luck is in luckUnits.
	Luck int32
}

type played = agents.Played[notes]

// pass plays one player through the deals, once for each repeat.
type pass struct {
	*evaluation
	index, repeat int
	journal       *result.Journal[played]
	replayer      *replayer

	result  *Result
	score   *Score
	endings *Endings
	// luckFree has, for each deal, the sum of its games' results less their luck.
	luckFree []int64
	// firstGames holds the games of the first repeat, as far as maxKeptSteps reach.
	firstGames []played
	keptSteps  int

	// toAsk holds games back from the other players, until there are enough to repay starting those.
	toAsk      []played
	stepsToAsk int
	others     []askedPlayer
}

// maxKeptSteps bounds the memory of the games that are held back.
const maxKeptSteps = 1 << 20

func newPass(e *evaluation, r *Result, index int) *pass {
	p := &pass{
		evaluation: e, index: index, result: r, score: &r.Agents[index], endings: &e.stored.Endings[index],
		journal: result.OpenJournal[played](e.work, fmt.Sprint("agent-", index)), replayer: newReplayer(e.Game, e.Deals),
	}
	if e.Agreement {
		p.others = p.otherPlayers()
	}
	return p
}

// confirm asks the player about the games that are resumed, if its digest leaves any doubt.
func (p *pass) confirm(ctx context.Context) error {
	if p.work == nil || !p.work.Resumed {
		return nil
	}
	var stored []agents.Episode
	for _, game := range p.journal.First(agents.ConfirmedGames, p.Seed) {
		stored = append(stored, game.Episode)
	}
	return p.Players[p.index].Confirm(ctx, p.Game, p.Deals, p.work.Identity, p.index, stored)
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
	job := agents.Job[notes]{Game: p.Game, Player: p.Players[p.index], Deals: p.Deals, Workers: p.Workers, Journal: p.journal, Progress: p.Progress}
	if p.Record != nil || p.games != nil || p.Agreement || p.Luck {
		job.Detail = agents.KeepActions
	}
	if p.verdicts != nil || p.Luck {
		job.NewAnnotator = p.newAnnotator
	}
	job.Consume = func(games []played) error { return p.add(ctx, games) }
	for p.repeat = range max(p.Repeats, 1) {
		job.Seed, job.Deals = repeatSeed(p.Seed, p.repeat), p.Deals.InRound(p.repeat)
		p.replayer.deals = job.Deals
		if err := job.Run(ctx); err != nil {
			return err
		}
		if err := p.askOthers(ctx); err != nil {
			return err
		}
	}
	p.replayer.deals = p.Deals // for the examples
	return nil
}

func (p *pass) newAnnotator(ctx context.Context) agents.Annotator[notes] {
	review := &reviewer{evaluation: p.evaluation}
	luckOf := p.newLuckMeter()
	return func(deal env.Deal, game *agents.Episode) (n notes, err error) {
		n.Luck, err = luckOf(deal, game.Actions)
		if p.verdicts != nil && !game.Won() && err == nil {
			n.Loss, err = review.explain(ctx, deal, game, p.verdictOf(game))
		}
		return n, err
	}
}

// indexOf returns a game's place among the deals.
func (e *evaluation) indexOf(game *agents.Episode) int { return int(game.Number - e.Deals.Number(0)) }

// verdictOf returns the solver's on a game's deal, which is the same in every repeat unless some of its cards are drawn afresh.
func (p *pass) verdictOf(game *agents.Episode) solver.Verdict {
	return verdictCodes[p.verdicts[(p.repeat*p.Deals.Len()+p.indexOf(game))%len(p.verdicts)]]
}

// add counts consecutive games.
func (p *pass) add(ctx context.Context, games []played) error {
	for i := range games {
		game := &games[i]
		cards := func() string { return string(p.replayer.dealOf(game.Number)) }
		p.result.put(p.index, p.repeat, game.Number, NewOutcome(game.Won(), game.Placed), cards)
		p.score.Ends[game.Status.String()]++
		p.score.Steps += int64(game.Steps)
		p.score.CardsPlaced += int64(game.Placed)
		p.score.BadReplies += game.BadReplies
		p.score.CutOffReplies += game.CutOffReplies
		if p.verdicts != nil {
			p.score.Review.count(p.verdictOf(&game.Episode), game.Note.Loss)
		}
		if p.Luck {
			p.addLuckFree(game)
		}
		if p.Agreement && p.repeat == 0 {
			p.toAsk = append(p.toAsk, *game)
			p.stepsToAsk += game.Steps
		}
		if p.games != nil {
			if err := p.save(game); err != nil {
				return err
			}
		}
		if p.Record != nil {
			if err := p.Record(p.playthrough(game, p.repeat)); err != nil {
				return err
			}
		}
	}
	if p.stepsToAsk >= maxKeptSteps {
		return p.askOthers(ctx)
	}
	return nil
}

// save gives a game its row, and keeps what the saved evaluation needs of it.
func (p *pass) save(game *played) error {
	if !game.Won() {
		addCount(&p.endings.Placed, game.Placed, 1)
		if blocker := p.replayer.blocker(&game.Episode); blocker != env.NoCard {
			addCount(&p.endings.Blockers, blocker, 1)
		}
	}
	if p.repeat == 0 && p.keptSteps < maxKeptSteps {
		p.firstGames = append(p.firstGames, *game)
		p.keptSteps += game.Steps
	}
	return p.games.add(gameRow{
		Agent: p.score.Agent, Episode: game.Number, Repeat: p.repeat, Deal: p.replayer.dealText(game.Number),
		Won: game.Won(), Steps: game.Steps, CardsPlaced: game.Placed, EndReason: game.Status.String(),
	})
}

func (p *pass) playthrough(game *played, repeat int) *Playthrough {
	playthrough := p.replayer.playthrough(&game.Episode)
	playthrough.Agent, playthrough.AgentKind, playthrough.AgentDigest = p.score.Agent, p.score.Kind, p.Players[p.index].Digest
	playthrough.Repeat, playthrough.Loss = repeat, game.Note.Loss
	return playthrough
}
