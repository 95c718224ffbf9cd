package match

import (
	"context"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/env"
)

// Forecaster gives an agent's lines with their estimates, for advise and for hints.
type Forecaster struct {
	game    env.Game
	adviser search.Adviser
	prover  *prover
}

// NewForecaster returns nil unless the agent is a search, or plays by a value model.
func NewForecaster(game env.Game, agent agents.Agent) *Forecaster {
	adviser, advises := agent.(search.Adviser)
	if !advises {
		return nil
	}
	return &Forecaster{game, adviser, newProver(game)}
}

// Forecast is what to play, and how the game will go for a player who follows the advice to the end.
type Forecast struct {
	Advice Advice
	Estimate
	// IsSampled says that it is a mean over the ways in which some forgotten cards may lie.
	IsSampled bool
}

// Forecast ranks the lines of a view. There are none if the game is over.
func (f *Forecaster) Forecast(ctx context.Context, view env.View, rng *env.Rand) (forecast Forecast, err error) {
	table := f.game.NewState()
	view.SampleInto(table, new(env.Rand))
	forecast.Estimate = estimateOf(f.game, table, 0, env.ScoringOf(f.game).Cards)
	if table.Status() == env.Won {
		return Forecast{Estimate: forecast.proved(f.game, true)}, nil
	}
	var lines search.Advice
	if table.Status() == env.Playing {
		if lines, err = f.adviser.Advise(ctx, view, rng); err != nil {
			return forecast, err
		}
	}
	forecast.Advice = f.spellAll(table, lines)
	if f.prover != nil {
		f.prover.start(table)
		f.prove(&forecast, table, lines.Choices)
	}
	return forecast.summedUp(), nil
}

func (f *Forecaster) spellAll(table env.State, lines search.Advice) (advice Advice) {
	for _, line := range lines.Choices {
		// A line that resigns has no moves.
		if spelling := spellLine(f.game, table, line.Actions); len(spelling.Moves) > 0 {
			advice = append(advice, Choice{Spelling: spelling, Estimate: estimateOf(f.game, table, line.Value, lines.ForCards)})
		}
	}
	return advice
}

// summedUp takes the estimate from the best choice, if there is one.
func (f Forecast) summedUp() Forecast {
	if len(f.Advice) > 0 {
		f.Advice[0].Prob, f.Estimate = 1, f.Advice[0].Estimate
	}
	return f
}

// prove makes the chances exact if the game is surely won or lost.
func (f *Forecaster) prove(forecast *Forecast, table env.State, lines []search.Choice) {
	won := Estimate{}.proved(f.game, true)
	if len(forecast.Advice) > 0 && f.prover.winsAfter(f.prover.tables, lines[0].Actions) {
		forecast.Advice[0].Estimate = won
		return
	}
	// The search has only the game's actions, and a win may need other hand moves.
	if start, actions := f.prover.winByHand(); len(actions) > 0 {
		win := Choice{Spelling: spellLine(env.ByHand(f.game), start, actions), Estimate: won}
		forecast.Advice = append(Advice{win}, forecast.Advice...)
		return
	}
	if !f.prover.isLost(table) {
		return
	}
	forecast.Estimate = forecast.proved(f.game, false)
	for i, choice := range forecast.Advice {
		forecast.Advice[i].Estimate = choice.proved(f.game, false)
	}
}

// spellLine describes a line by its first action, but with the moves and words of all.
func spellLine(game env.Game, table env.State, actions []env.Action) Spelling {
	state := copyOf(game, table)
	line := spell(game, state, actions[0])
	var moves, words []string
	for _, action := range actions {
		step := spell(game, state, action)
		moves, words = append(moves, step.Moves...), append(words, step.Words)
		_, _ = state.Apply(action) // only the last depends on an unseen card
	}
	line.Moves, line.Words = moves, strings.Join(words, "; ")
	return line
}
