package match

import (
	"cmp"
	"context"
	"slices"

	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/env"
)

// ForgottenSamples is how many ways are tried in which forgotten cards may lie.
const ForgottenSamples = 32

// ForecastOver is Forecast for the views of env.Position.Views. Where there are several, a line
// may depend on the cards that were drawn for them, so the advice is of single actions.
func (f *Forecaster) ForecastOver(ctx context.Context, views []env.View, rng *env.Rand) (Forecast, error) {
	if len(views) == 1 {
		return f.Forecast(ctx, views[0], rng)
	}
	table, share := f.game.NewState(), 1/float64(len(views))
	views[0].SampleInto(table, new(env.Rand))
	var mean search.Advice
	var best float64
	legal := table.Legal(nil)
	for _, action := range legal {
		mean.Choices = append(mean.Choices, search.Choice{Actions: []env.Action{action}})
	}
	if len(mean.Choices) == 0 {
		return f.Forecast(ctx, views[0], rng)
	}
	for _, view := range views {
		advice, err := f.adviser.Advise(ctx, view, rng)
		if err != nil {
			return Forecast{}, err
		}
		mean.ForCards, best = advice.ForCards, best+share*advice.Choices[0].Value
		for i, value := range advice.AppendValues(nil, legal, nil) {
			mean.Choices[i].Value += share * float64(value)
		}
	}
	slices.SortStableFunc(mean.Choices, func(a, b search.Choice) int { return cmp.Compare(b.Value, a.Value) })
	forecast := Forecast{IsSampled: true, Advice: f.spellAll(table, mean)}
	if env.HasFreeStock(f.game) {
		read := Spelling{Moves: []string{"draw"}}
		read.Words = "go through the stock and write it down, which costs nothing; then ask again"
		forecast.Advice = Advice{{Spelling: read, Estimate: estimateOf(f.game, table, best, mean.ForCards)}}
	}
	return forecast.summedUp(), nil
}
