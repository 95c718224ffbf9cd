// Package shipped holds the trained policies that come with Patience. `make
// policies` trains them again, and each file's metadata says how.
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

//go:embed *.safetensors
var files embed.FS

// For returns the policy that was trained on the rules nearest to the game's.
func For(game env.Game) (*policy.Policy, error) {
	name := nearest(game)
	if name == "" {
		return nil, usage.Errorf("no policy ships for %s; train one with train ppo", game.Spec().Name)
	}
	data, err := files.ReadFile(name + ".safetensors")
	if err != nil {
		return nil, fmt.Errorf("shipped policy: %w", err)
	}
	return policy.Decode(data)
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
