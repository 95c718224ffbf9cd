// Package recordings finds one game in a dataset or a trace, checked against
// the rules and ready to be replayed. Start at [Find].
package recordings

import (
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Recording is a game that was played, as actions of Game. env.Replay goes through it.
type Recording struct {
	Game env.Game
	// Agent is a label. Its Kind is unknown in what earlier releases stored.
	Agent, Kind string
	Episode     int64
	Deal        env.Deal
	Actions     []env.Action
	// Cause says why it was lost, if the solver has reviewed it.
	Cause eval.Cause
	// Fatal is the step, counted from 1, that lost a winnable deal, or 0 if none is known.
	Fatal int
}

// FromPlaythrough checks a line of a trace. One that has hand moves but no
// actions is played by hand.
func FromPlaythrough(game env.Game, p *eval.Playthrough) (r Recording, err error) {
	r = Recording{Game: game, Agent: p.Agent, Kind: p.AgentKind, Episode: p.Episode, Actions: p.Actions}
	if r.Deal, err = env.ParseStart(game, p.Deal); err != nil {
		return r, err
	}
	if len(p.Actions) == 0 {
		r.Game = env.ByHand(game)
		r.Actions, err = env.FindMoves(r.Game, r.Deal, p.Moves)
		return r, err
	}
	if p.Loss != nil {
		r.Cause = p.Loss.Cause
		if p.Loss.Fatal != nil {
			r.Fatal = p.Loss.Fatal.Step + 1
		}
	}
	if err := env.Replay(game.NewState(), r.Deal, r.Actions, nil); err != nil {
		return r, usage.Errorf("episode %d, %w", r.Episode, err)
	}
	return r, nil
}
