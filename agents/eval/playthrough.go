package eval

import (
	"context"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// Playthrough is one whole game, and a line of a trace file.
type Playthrough struct {
	Agent string `json:"agent"`
	// Game is the game's id.
	Game    string `json:"game"`
	Episode int64  `json:"episode"`
	Deal    string `json:"deal"`
	// Moves are hand moves, and Actions the agent's actions that spell them.
	Moves     []string     `json:"moves"`
	Actions   []env.Action `json:"actions"`
	Won       bool         `json:"won"`
	EndReason string       `json:"end_reason"`
	// Loss explains a lost game, if the deals were solved.
	Loss *Loss `json:"loss,omitempty"`
}

// worker plays one player's games on one goroutine, and records them on request.
type worker struct {
	runner   *agents.Runner
	deals    env.Deals
	spec     env.Spec
	name     string
	record   bool
	reviewer *reviewer

	moves   []byte
	actions []env.Action
}

func newWorker(config *Config, player agents.Player, record bool) *worker {
	w := &worker{
		runner: agents.NewRunner(config.Game, player.New(), config.Seed),
		deals:  config.Deals, spec: config.Game.Spec(), name: player.Name, record: record,
	}
	if config.verdicts != nil {
		w.reviewer = &reviewer{game: config.Game, verdicts: config.verdicts, maxStates: config.SolveStates}
	}
	if record || w.reviewer != nil {
		w.runner.Observer = w
	}
	return w
}

func (w *worker) Before(state env.State, _ env.View, d *agents.Decision) {
	w.moves, w.actions = append(state.AppendMoves(w.moves, d.Action), ' '), append(w.actions, d.Action)
}

func (w *worker) After(env.State, float64) {}

func (w *worker) play(ctx context.Context, low, high int) (batch, error) {
	b := batch{endings: make([]env.Status, 0, high-low)}
	for i := low; i < high; i++ {
		w.moves, w.actions = w.moves[:0], nil
		episode, err := w.runner.Play(ctx, w.deals, i)
		if err != nil {
			return b, err
		}
		b.endings = append(b.endings, episode.Status)
		b.steps, b.placed = b.steps+int64(episode.Steps), b.placed+int64(episode.Placed)
		var loss *Loss
		if w.reviewer != nil {
			if loss, err = w.reviewer.review(ctx, &b, i, episode, w.runner.Deal(), w.actions); err != nil {
				return b, err
			}
		}
		if w.record {
			b.games = append(b.games, &Playthrough{
				Agent: w.name, Game: w.spec.ID, Episode: episode.Number, Deal: w.spec.FormatDeal(w.runner.Deal()),
				Moves: strings.Fields(string(w.moves)), Actions: w.actions, Won: episode.Won(), EndReason: episode.Status.String(), Loss: loss,
			})
		}
	}
	return b, nil
}
