package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/inputs"
)

var featureLayout inputs.Layout

func fillFeatures(env.View, []env.Action, *env.Features) {}
