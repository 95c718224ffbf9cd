package catalog

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/patience-rl/patience/agents/onnx"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/policy/shipped"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

const policySuffix = ".safetensors"

type playOptions struct {
	Temperature float64 `name:"temperature" range:"0 1000" help:"0 plays the best action; above 0 samples, at 1 as in training"`
}

type shippedOptions struct {
	Relative bool `name:"inputs" choices:"actions relative" help:"actions (with a lookahead), or relative (the observation alone)"`
	Version  int  `name:"version" choices:"1 2" help:"a version always plays the same games"`
}

var shippedDefaults = shippedOptions{Version: shipped.Newest}

var (
	shippedPolicy = newEntry("policy", playModel, "the trained policy that ships for the game", &shippedDefaults, &playOptions{})
	policyFile    = newEntry("FILE"+policySuffix, playModel, "a network that you trained", &playOptions{}, &valueDefaults)
	onnxFile      = newEntry("FILE"+onnx.Suffix, playModel, "a model from any framework; see docs/models.md", &playOptions{}, &valueDefaults)
)

// fileName is a model's path, which may hold colons and commas, and then any options.
var fileName = regexp.MustCompile(`(?s)^(.*?\.(?:safetensors|onnx))(?::(.*))?$`)

// IsFile says whether an agent's name, without its options, is a model's path.
func IsFile(name string) bool {
	return strings.HasSuffix(name, policySuffix) || strings.HasSuffix(name, onnx.Suffix)
}

// splitName is settings.Parse, for a model's path too.
func splitName(text string) (string, *settings.Options, error) {
	text = strings.TrimSpace(text)
	name, _, _ := strings.Cut(text, ":")
	parts := fileName.FindStringSubmatch(text)
	// An agent's option may itself end in a model's path.
	if _, err := find(name); err == nil && !IsFile(name) || parts == nil {
		return settings.Parse(text)
	}
	options, err := settings.ParseList(parts[1], parts[2])
	return parts[1], options, err
}

// Policy returns the policy that a name plays: a file's, or one that ships for the game.
func Policy(game env.Game, text string) (*policy.Policy, error) {
	name, options, err := splitName(text)
	if err != nil {
		return nil, err
	}
	p, err := loadPolicy(request{game: game, name: name, options: options})
	return p, cmp.Or(err, options.Done())
}

func loadPolicy(r request) (*policy.Policy, error) {
	if r.name != "policy" {
		return policy.Load(r.name)
	}
	chosen := shippedDefaults
	err := r.options.Read(&chosen)
	name := defaultsFor(r.game).policy
	if chosen.Relative {
		name = defaultsFor(r.game).relative
	}
	switch {
	case err != nil:
		return nil, err
	case chosen.Relative && chosen.Version == 1:
		return nil, usage.Errorf("policy: version 1 has no relative inputs; leave out one of the two")
	case name == "":
		return nil, usage.Errorf("no such policy ships for %s; train one with train ppo", r.game.Spec().Name)
	}
	return shipped.Load(name, chosen.Version)
}

// Shipped returns the newest policy that was trained on the rules nearest to the game's.
func Shipped(game env.Game) (*policy.Policy, error) { return Policy(game, "policy") }
