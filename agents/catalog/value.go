package catalog

import (
	"errors"
	"fmt"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/internal/result"
)

type valueOptions struct {
	Positions int `name:"positions" range:"1 8000" help:"positions that a network from train td lists in search of each line"`
}

var valueDefaults = valueOptions{value.DefaultPositions}

var shippedValue = newEntry("value", playShippedValue, "takes the line whose end a trained network values most, in Klondike with unlimited passes", &valueDefaults)

func playShippedValue(r request) (agents.Player, error) {
	model, err := value.Shipped(r.game)
	if err != nil {
		return agents.Player{}, err
	}
	return playValue(r, model)
}

// loadValueFile returns nil for a file that is not from train td.
func loadValueFile(path string) (*value.Model, error) {
	if !strings.HasSuffix(path, policySuffix) {
		return nil, nil
	}
	model, err := value.Load(path)
	if errors.Is(err, value.ErrOtherKind) {
		return nil, nil
	}
	return model, err
}

// playFile plays a file of any kind.
func playFile(r request) (agents.Player, error) {
	model, err := loadValueFile(r.name)
	switch {
	case err != nil:
		return agents.Player{}, err
	case model == nil:
		return playPolicy(r)
	}
	return playValue(r, model)
}

func playValue(r request, model *value.Model) (agents.Player, error) {
	chosen := valueDefaults
	if err := r.options.Read(&chosen); err != nil {
		return agents.Player{}, err
	}
	player, err := model.Player(r.game, chosen.Positions)
	if err == nil {
		noteOtherRules(r, model)
	}
	return player, err
}

func noteOtherRules(r request, model *value.Model) {
	if spec := r.game.Spec(); result.Rules(spec.ID) != result.Rules(model.Game) {
		r.note(fmt.Sprintf("%s: the network was trained on %.200q, and the rules of %q differ", r.name, model.GameName, spec.Name))
	}
}
