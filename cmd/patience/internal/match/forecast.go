package match

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/env"
)

// Forecaster gives the search's lines with their chances, for advise and for hints.
type Forecaster struct {
	game   env.Game
	search search.Adviser
	prover *prover
}

// NewForecaster returns nil unless the agent is a search.
func NewForecaster(game env.Game, agent agents.Agent) *Forecaster {
	adviser, isSearch := agent.(search.Adviser)
	if !isSearch {
		return nil
	}
	return &Forecaster{game, adviser, newProver(game)}
}

// Forecast is what to play, and how the game will go.
type Forecast struct {
	Advice Advice
	// Chance is that of a win for a player who follows the advice to the end.
	Chance float64
	// Sure says that Chance is 0 or 1 by proof, however the unseen cards lie.
	Sure bool
}

// Forecast ranks the lines of a view. There are none if the game is over.
func (f *Forecaster) Forecast(ctx context.Context, view env.View, rng *env.Rand) (forecast Forecast, err error) {
	table := f.game.NewState()
	view.SampleInto(table, new(env.Rand))
	if table.Status() == env.Won {
		return Forecast{Chance: 1, Sure: true}, nil
	}
	var lines []search.Choice
	if table.Status() == env.Playing {
		if lines, err = f.search.Advise(ctx, view, rng); err != nil {
			return forecast, err
		}
	}
	for _, line := range lines {
		// A line that resigns has no moves.
		if spelling := spellLine(f.game, table, line.Actions); len(spelling.Moves) > 0 {
			forecast.Advice = append(forecast.Advice, Choice{Spelling: spelling, Value: math.Round(line.Chance*1e4) / 1e4, Valued: true})
		}
	}
	if f.prover != nil {
		f.prover.start(table)
		forecast.Sure = f.prove(&forecast, table, lines)
	}
	if len(forecast.Advice) > 0 {
		forecast.Advice[0].Prob, forecast.Chance = 1, forecast.Advice[0].Value
	}
	return forecast, nil
}

// prove makes the chances exact if the game is surely won or lost, and reports whether it is.
func (f *Forecaster) prove(forecast *Forecast, table env.State, lines []search.Choice) bool {
	if len(forecast.Advice) > 0 && f.prover.winsAfter(f.prover.tables, lines[0].Actions) {
		forecast.Advice[0].Value, forecast.Advice[0].Sure = 1, true
		return true
	}
	// The search has only the game's actions, and a win may need other hand moves.
	if start, actions := f.prover.winByHand(); len(actions) > 0 {
		win := Choice{Spelling: spellLine(env.ByHand(f.game), start, actions), Value: 1, Valued: true, Sure: true}
		forecast.Advice = append(Advice{win}, forecast.Advice...)
		return true
	}
	if !f.prover.isLost(table) {
		return false
	}
	for i := range forecast.Advice {
		forecast.Advice[i].Value, forecast.Advice[i].Sure = 0, true
	}
	return true
}

// spellLine describes a line by its first action, but with the moves and words of all.
func spellLine(game env.Game, table env.State, actions []env.Action) Spelling {
	state := game.NewState()
	state.CopyFrom(table)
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

// SayChance words a chance of a win. It says 0% or 100% only by proof.
func SayChance(chance float64, sure bool) string {
	switch {
	case sure && chance == 0:
		return "surely lost"
	case sure:
		return "surely won"
	case chance < 0.01:
		return "wins <1%"
	case chance > 0.99:
		return "wins >99%"
	}
	return fmt.Sprintf("wins %.0f%%", 100*chance)
}
