package catalog

import (
	"fmt"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/policy/shipped"
	"github.com/patience-rl/patience/internal/options"
)

const policySuffix = ".safetensors"

var temperature = Option{"temperature", "0", "0 plays the best action; above 0 samples, at 1 as in training"}

var policyFile = Entry{"FILE" + policySuffix, "a policy that you trained", []Option{temperature, epsilon}, loadPolicy}

var shippedPolicy = Entry{"policy", "the trained policy that ships for the game", []Option{temperature, epsilon}, loadShipped}

// splitName is options.Parse, but a policy's path may hold colons and commas.
func splitName(text string) (string, *options.Set, error) {
	text = strings.TrimSpace(text)
	name, _, _ := strings.Cut(text, ":")
	stem, list, isFile := strings.Cut(text+":", policySuffix+":")
	// An agent's option may itself end in a policy's path.
	if _, err := find(name); err == nil && !strings.HasSuffix(name, policySuffix) || !isFile {
		return options.Parse(text)
	}
	set, err := options.ParseList(stem+policySuffix, strings.TrimSuffix(list, ":"))
	return stem + policySuffix, set, err
}

func loadPolicy(r request) (agents.Player, error) {
	p, err := policy.Load(r.name)
	if err != nil {
		return agents.Player{}, err
	}
	return playPolicy(r, p)
}

func loadShipped(r request) (agents.Player, error) {
	p, err := shipped.For(r.game)
	if err != nil {
		return agents.Player{}, err
	}
	return playPolicy(r, p)
}

func playPolicy(r request, p *policy.Policy) (agents.Player, error) {
	player, err := p.Player(r.game, r.set.Float(temperature.Key, 0, 0, 1000))
	if err != nil {
		return agents.Player{}, fmt.Errorf("%s: %w", r.name, err)
	}
	if note := p.Note(r.game); note != "" {
		r.note(r.name + ": " + note)
	}
	return player, nil
}
