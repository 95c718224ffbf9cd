// Package shipped holds the trained policies that come with Patience. Start at
// [For]. `make policies` trains them again, and each file's metadata says how.
package shipped

import (
	"embed"
	"fmt"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/usage"
)

// A file is named for its game, and then for its inputs or for a version after the first.
//
//go:embed *.safetensors
var files embed.FS

// Newest is the version that For returns. A version always plays the same games.
const Newest = 2

// For returns the newest policy that was trained on the rules nearest to the game's.
func For(game env.Game) (*policy.Policy, error) { return OfVersion(game, Newest) }

// OfVersion returns what For did in a version. A policy that was not replaced in it is an earlier one.
func OfVersion(game env.Game, version int) (*policy.Policy, error) {
	if version < 1 || version > Newest {
		return nil, usage.Errorf("the shipped policies have versions 1 to %d, not %d", Newest, version)
	}
	var names []string
	for ; version > 1; version-- {
		names = append(names, fmt.Sprint(nearest(game), "-v", version))
	}
	return first(game, append(names, nearest(game))...)
}

// Relative returns the policy whose inputs are made from the observation alone, with no lookahead.
func Relative(game env.Game) (*policy.Policy, error) {
	switch game.(type) {
	case *klondike.Game:
		return first(game, "klondike-draw3-relative")
	case *metro.Game:
		return first(game, "metro-relative")
	}
	return first(game)
}

func first(game env.Game, names ...string) (*policy.Policy, error) {
	for _, name := range names {
		if data, err := files.ReadFile(name + ".safetensors"); err == nil {
			return policy.Decode(data)
		}
	}
	return nil, usage.Errorf("no such policy ships for %s; train one with train ppo", game.Spec().Name)
}

func nearest(game env.Game) string {
	switch game := game.(type) {
	case *klondike.Game:
		switch rules := game.Rules(); {
		case rules.Passes != klondike.Unlimited:
			return "klondike"
		case rules.Draw == 1:
			return "klondike-draw1"
		}
		return "klondike-draw3"
	case *metro.Game:
		if game.Rules().OptionalPlay {
			return "metro-optional"
		}
		return "metro"
	}
	return ""
}
