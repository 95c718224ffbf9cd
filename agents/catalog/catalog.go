// Package catalog turns a name such as "search:samples=64" into a player. Start
// at [Entries], which has a line for each agent.
package catalog

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

// Entry describes one kind of agent.
type Entry struct {
	Name    string   `json:"name"`
	About   string   `json:"about"`
	Options []Option `json:"options"`

	build func(request) (agents.Player, error)
}

// Option describes one key of an agent's name.
type Option = settings.Help

// request is what a builder needs. It reads its own options.
type request struct {
	game    env.Game
	name    string
	options *settings.Options
	note    func(string)
}

// commonOptions are those of every agent.
type commonOptions struct {
	Epsilon float64 `name:"epsilon" range:"0 1" help:"share of uniformly random actions"`
	Label   string  `name:"label" help:"what results call it, in place of its name"`
}

// newEntry describes an agent. Its options are the settings of the structs, which hold their defaults.
func newEntry(name string, build func(request) (agents.Player, error), about string, defaults ...any) Entry {
	return Entry{name, about, settings.Describe(append(defaults, &commonOptions{})...), build}
}

// fromGame is the builder of an agent that has no options of its own.
func fromGame(build func(env.Game) (agents.Player, error)) func(request) (agents.Player, error) {
	return func(r request) (agents.Player, error) { return build(r.game) }
}

// Entries lists the agents.
func Entries() []Entry {
	return []Entry{
		newEntry("random", func(request) (agents.Player, error) { return agents.Random(), nil }, "a uniformly random legal action"),
		newEntry("heuristic", fromGame(agents.Heuristic), "rules of thumb for the game"),
		newEntry("advice", fromGame(agents.Advice), "Metro Solo's rule sheet: cover the matching top with the fewest points"),
		newEntry("lookahead", fromGame(agents.Lookahead), "hand-written weights on the lookahead that Klondike's policy has"),
		shippedPolicy,
		shippedValue,
		policyFile,
		onnxFile,
		searchEntry,
		execEntry,
	}
}

// Parse returns the player that name[:key=value,…] names, labelled with that text, less any
// private path, unless it has label=. Remarks that are not errors go to note, which may be nil.
func Parse(game env.Game, text string, note func(string)) (agents.Player, error) {
	return parse(game, text, note, nil)
}

// Sampler returns the policy that a name plays, at temperature 1. It is an error if that is no policy, or has a temperature.
func Sampler(game env.Game, text string) (agents.Player, error) {
	return parse(game, text, nil, map[string]string{"temperature": "1"})
}

func parse(game env.Game, text string, note func(string), more map[string]string) (agents.Player, error) {
	if note == nil {
		note = func(string) {}
	}
	if strings.HasPrefix(strings.TrimSpace(text), external.Prefix) {
		return execEntry.build(request{})
	}
	name, options, err := splitName(text)
	if err != nil {
		return agents.Player{}, err
	}
	entry, err := find(name)
	if err = cmp.Or(err, options.Add(more)); err != nil {
		return agents.Player{}, err
	}
	player, err := entry.build(request{game, name, options, note})
	if err != nil {
		return agents.Player{}, err
	}
	var common commonOptions
	if err := options.ReadAll(&common); err != nil {
		return agents.Player{}, err
	}
	if common.Epsilon > 0 {
		player = agents.WithEpsilon(player, common.Epsilon)
	}
	text = strings.TrimSpace(text)
	player.Name, player.Kind = result.Label(text), name
	if filesOf(name, options) != nil {
		player.Kind = agents.KindFile
	}
	if player.Name == text {
		player.Recipe = text
	}
	if _, given := options.Text("label"); given {
		err = setLabel(&player, common.Label)
	}
	return player, err
}

func setLabel(player *agents.Player, label string) error {
	const longest = 60
	if length := utf8.RuneCountInString(label); length == 0 || length > longest || plaintext.Line(label) != label {
		return usage.Errorf("the agent's label is %.70q, want 1 to %d printable characters", label, longest)
	}
	player.Name = label
	return nil
}

// Files lists the files that Parse would read for a name.
func Files(text string) []string {
	name, options, err := splitName(text)
	if err != nil {
		return nil
	}
	return filesOf(name, options)
}

func filesOf(name string, options *settings.Options) []string {
	if IsFile(name) {
		return []string{name}
	}
	if path, given := options.Text("policy"); given && path != "shipped" {
		return []string{path}
	}
	return nil
}

// IsBuiltIn says whether a stored agent comes with Patience. One of an earlier release has no kind. It
// does if it has the digest of such an agent; if it only has such a name, nothing can tell.
func IsBuiltIn(game env.Game, kind string, agent result.Agent) (isBuiltIn, isKnown bool) {
	if kind != "" {
		return kind != agents.KindFile && kind != agents.KindExec && kind != agents.KindOwn, true
	}
	name, _, _ := strings.Cut(agent.Label, ":")
	_, err := find(name)
	mayBe, names := err == nil && Files(agent.Label) == nil, []string{}
	if mayBe {
		names = append(names, agent.Label)
	}
	for _, entry := range Entries() {
		names = append(names, entry.Name)
	}
	isBuiltIn = game != nil && slices.ContainsFunc(names, func(name string) bool {
		player, err := Parse(game, name, nil)
		return err == nil && player.Digest == agent.Digest
	})
	return isBuiltIn, isBuiltIn || !mayBe
}

func find(name string) (Entry, error) {
	if IsFile(name) {
		return policyFile, nil
	}
	var names []string
	for _, entry := range Entries() {
		if entry.Name == name {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	return Entry{}, usage.Errorf("unknown agent %.60q; the agents are %s", name, strings.Join(names, ", "))
}
