package eval

import (
	"context"
	"fmt"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/rollout"
)

// Agreement says how often one agent would do as another did, at the positions
// of that other's games which offer a choice. Two actions that lead to the same
// chances count as one.
type Agreement struct {
	// Player played the games, and Asked was asked about them.
	Player string `json:"player"`
	Asked  string `json:"asked"`
	Tally
	// ByKind goes by the kind of the action that Player took, and ByStage by the Stages.
	ByKind  map[string]Tally `json:"by_kind"`
	ByStage map[string]Tally `json:"by_stage"`
}

// Stages names the thirds of the way to a win, as env.Progress measures it.
func Stages() []string { return []string{"early", "middle", "late"} }

// Tally counts positions, and those in which two agents agree.
type Tally struct {
	Positions int64   `json:"positions"`
	Agreed    int64   `json:"agreed"`
	Share     float64 `json:"share"`
}

func (t Tally) plus(other Tally) Tally {
	t.Positions += other.Positions
	t.Agreed += other.Agreed
	t.Share = float64(t.Agreed) / float64(max(t.Positions, 1))
	return t
}

func newAgreement(player, asked string) Agreement {
	return Agreement{Player: player, Asked: asked, ByKind: map[string]Tally{}, ByStage: map[string]Tally{}}
}

func (a *Agreement) add(other Agreement) {
	a.Tally = a.plus(other.Tally)
	for kind, tally := range other.ByKind {
		a.ByKind[kind] = a.ByKind[kind].plus(tally)
	}
	for stage, tally := range other.ByStage {
		a.ByStage[stage] = a.ByStage[stage].plus(tally)
	}
}

// queueToAsk holds games back until there are enough to repay starting the other players.
func (p *pass) queueToAsk(ctx context.Context, games []playedGame) error {
	for _, game := range games {
		p.toAsk = append(p.toAsk, game.Game)
		p.stepsToAsk += game.Steps
		if p.stepsToAsk >= maxKeptSteps {
			if err := p.askOthers(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// askOthers takes every other player through the queued games.
func (p *pass) askOthers(ctx context.Context) error {
	games := p.toAsk
	p.toAsk, p.stepsToAsk = nil, 0
	if len(games) == 0 {
		return nil
	}
	deals, entry := p.Deals.Slice(games[0].Index, games[0].Index+len(games)), 0
	for other, asked := range p.Players {
		if other == p.index {
			continue
		}
		if entry == len(p.agreements) {
			p.agreements = append(p.agreements, newAgreement(p.score.Agent, asked.Name))
		}
		total := &p.agreements[entry]
		entry++
		err := rollout.Job[Agreement]{
			Game: p.Game, Player: asked, Deals: deals, Seed: p.Seed, Workers: p.Workers,
			Follow: func(i int) []env.Action { return games[i].Actions },
			NewDigester: func(context.Context) func([]rollout.Game) (Agreement, error) {
				r := newReplayer(p.Game, deals)
				return func(answers []rollout.Game) (Agreement, error) {
					agreement := newAgreement("", "")
					for _, answer := range answers {
						r.countAgreement(&agreement, answer.Index, games[answer.Index].Actions, answer.Actions)
					}
					return agreement, nil
				}
			},
			Consume: func(part Agreement) error {
				total.add(part)
				return nil
			},
		}.Run(ctx)
		if err != nil {
			return fmt.Errorf("asking %s about its games: %w", asked.Name, err)
		}
	}
	return nil
}

func (r *replayer) countAgreement(a *Agreement, index int, taken, answered []env.Action) {
	plannable, _ := r.game.(env.Plannable)
	stages := Stages()
	var legal []env.Action
	_ = env.Replay(r.state, r.dealOf(index), taken, func(step int) error {
		legal = r.state.Legal(legal[:0])
		if len(legal) < 2 {
			return nil
		}
		one := Tally{Positions: 1}
		if taken[step] == answered[step] || plannable != nil && plannable.Alike(taken[step], answered[step]) {
			one.Agreed = 1
		}
		kind := kindOf(r.game, r.state, r.view, taken[step])
		stage := stages[min(int(3*env.Progress(r.state, r.spec.CardsToPlace)), 2)]
		a.Tally = a.plus(one)
		a.ByKind[kind] = a.ByKind[kind].plus(one)
		a.ByStage[stage] = a.ByStage[stage].plus(one)
		return nil
	})
}
