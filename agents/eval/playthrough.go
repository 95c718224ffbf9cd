package eval

import (
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// Playthrough is one whole game, and a line of a trace file.
type Playthrough struct {
	Agent       string `json:"agent"`
	AgentKind   string `json:"agent_kind,omitempty"`
	AgentDigest string `json:"agent_digest,omitempty"`
	// Game is the game's id.
	Game    string `json:"game"`
	Episode int64  `json:"episode"`
	// Repeat counts from 0, in an evaluation that plays each deal several times.
	Repeat int    `json:"repeat,omitempty"`
	Deal   string `json:"deal"`
	// Moves are hand moves, and Actions the agent's actions that spell them.
	Moves     []string     `json:"moves"`
	Actions   []env.Action `json:"actions"`
	Won       bool         `json:"won"`
	EndReason string       `json:"end_reason"`
	// BadReplies counts those of a player by text.
	BadReplies int `json:"bad_replies,omitempty"`
	// Loss explains a lost game, if the deals were solved.
	Loss *Loss `json:"loss,omitempty"`
}

// replayer goes through games that were played on some deals, on one goroutine.
// Their actions have been taken once, so they cannot fail.
type replayer struct {
	game  env.Game
	spec  env.Spec
	deals env.Deals
	deal  env.Deal
	state env.State
	view  env.View
}

func newReplayer(game env.Game, deals env.Deals) *replayer {
	spec := game.Spec()
	return &replayer{game, spec, deals, deals.NewDeal(spec), game.NewState(), game.NewView()}
}

// dealOf returns the deal of that number, until the next call.
func (r *replayer) dealOf(number int64) env.Deal {
	r.deals.Fill(r.deal, int(number-r.deals.Number(0)))
	return r.deal
}

func (r *replayer) dealText(number int64) string { return r.spec.FormatStart(r.game, r.dealOf(number)) }

func (r *replayer) playthrough(game *agents.Episode) *Playthrough {
	var moves []byte
	_ = env.Replay(r.state, r.dealOf(game.Number), game.Actions, func(step int) error {
		moves = append(r.state.AppendMoves(moves, game.Actions[step]), ' ')
		return nil
	})
	return &Playthrough{
		Game: r.spec.ID, Episode: game.Number, Deal: r.deals.Text(r.game, r.spec, int(game.Number-r.deals.Number(0))), Moves: strings.Fields(string(moves)),
		Actions: append([]env.Action{}, game.Actions...), Won: game.Won(), EndReason: game.Status.String(), BadReplies: game.BadReplies,
	}
}

// blocker returns the card that ended a lost game, if its game names one.
func (r *replayer) blocker(game *agents.Episode) int {
	if _, names := r.view.(env.Blockable); !names {
		return env.NoCard
	}
	_ = env.Replay(r.state, r.dealOf(game.Number), game.Actions, nil)
	r.state.ViewInto(r.view)
	return r.view.(env.Blockable).Blocker()
}

// kindOf sorts a legal action of a state, or returns "any" if its game has no kinds.
func kindOf(game env.Game, state env.State, view env.View, action env.Action) string {
	describer, ok := game.(env.Describer)
	if !ok {
		return "any"
	}
	state.ViewInto(view)
	return describer.Describe(view, action).Kind
}
