package games

import (
	"fmt"
	"strconv"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/internal/options"
)

var passesValues = fmt.Sprintf("1 to %d, unlimited", klondike.MaxPasses)

var klondikeOptions = append([]Option{
	{"draw", "1, 3", "cards turned at once"},
	{"passes", passesValues, "passes through the stock"},
	{"runs", "one-or-all, any", "which face-up cards move between piles"},
	{"return", "no, yes", "a foundation's top card may go back to a pile"},
	{"actions", "progress, atomic", "short sequences that cannot loop, or single hand moves"},
	{"max-steps", fmt.Sprintf("1 to %d", klondike.MaxStepLimit), "where an atomic game is truncated"},
}, commonOptions...)

func buildKlondike(preset klondike.Rules) func(*options.Set) (env.Game, error) {
	return func(set *options.Set) (env.Game, error) {
		rules := preset
		rules.Draw, _ = strconv.Atoi(set.Choice("draw", strconv.Itoa(preset.Draw), "1", "3"))
		rules.Passes = readPasses(set, preset.Passes)
		rules.AnyRuns = set.Switch("runs", preset.AnyRuns, "one-or-all", "any")
		rules.Return = set.Switch("return", preset.Return, "no", "yes")
		rules.Atomic = set.Switch("actions", false, "progress", "atomic")
		rules.MaxSteps = set.Int("max-steps", preset.MaxSteps, 1, klondike.MaxStepLimit)
		rules.RewardCards, rules.Open, rules.Observation = readCommon(set)
		if err := set.Done(); err != nil {
			return nil, err
		}
		return asGame(klondike.New(rules))
	}
}

func readPasses(set *options.Set, fallback int) int {
	value, given := set.Text("passes")
	if !given {
		return fallback
	}
	if value == "unlimited" {
		return klondike.Unlimited
	}
	passes, err := strconv.Atoi(value)
	if err != nil || passes < 1 || passes > klondike.MaxPasses {
		set.Refuse("passes", value, "one of "+passesValues)
	}
	return passes
}
