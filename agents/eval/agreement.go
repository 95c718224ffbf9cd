package eval

import (
	"context"
	"fmt"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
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

func (a *Agreement) add(other Agreement) {
	a.Tally = a.plus(other.Tally)
	for kind, tally := range other.ByKind {
		a.ByKind[kind] = a.ByKind[kind].plus(tally)
	}
	for stage, tally := range other.ByStage {
		a.ByStage[stage] = a.ByStage[stage].plus(tally)
	}
}

// askedPlayer is another player, who is taken through the games of a pass.
type askedPlayer struct {
	*Agreement
	player  agents.Player
	journal *result.Journal[agents.Played[struct{}]]
}

func (p *pass) otherPlayers() (others []askedPlayer) {
	own := p.result.Agreement[p.index*(len(p.Players)-1):]
	for index, player := range p.Players {
		if index != p.index {
			journal := result.OpenJournal[agents.Played[struct{}]](p.work, fmt.Sprintf("agent-%d-asking-%d", p.index, index))
			others = append(others, askedPlayer{&own[len(others)], player, journal})
		}
	}
	return others
}

// askOthers takes every other player through the queued games.
func (p *pass) askOthers(ctx context.Context) error {
	games := p.toAsk
	p.toAsk, p.stepsToAsk = nil, 0
	if len(games) == 0 {
		return nil
	}
	first := p.indexOf(&games[0].Episode)
	taken := func(number int64) []env.Action { return games[number-games[0].Number].Actions }
	for _, other := range p.others {
		job := agents.Job[struct{}]{
			Game: p.Game, Player: other.player, Deals: p.Deals.Slice(first, first+len(games)), Seed: p.Seed, Workers: p.Workers,
			Detail: agents.KeepActions, Follow: taken, Journal: other.journal,
		}
		job.Consume = func(answers []agents.Played[struct{}]) error {
			for _, answer := range answers {
				p.replayer.countAgreement(other.Agreement, answer.Number, taken(answer.Number), answer.Actions)
			}
			return nil
		}
		if err := job.Run(ctx); err != nil {
			return fmt.Errorf("asking %s about its games: %w", other.Asked, err)
		}
	}
	return nil
}

func (r *replayer) countAgreement(a *Agreement, number int64, taken, answered []env.Action) {
	plannable, _ := r.game.(env.Plannable)
	stages := Stages()
	var legal []env.Action
	_ = env.Replay(r.state, r.dealOf(number), taken, func(step int) error {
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
