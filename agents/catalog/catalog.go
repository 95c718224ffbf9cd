// Package catalog turns a name such as "search:samples=64" into a player. Start
// at [Entries], which has a line for each agent.
package catalog

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/options"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/result"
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
type Option struct {
	Key     string `json:"key"`
	Default string `json:"default"`
	About   string `json:"about"`
}

// request is what a builder needs. It reads its own options from set.
type request struct {
	game env.Game
	name string
	set  *options.Set
	note func(string)
}

var epsilon = Option{"epsilon", "0", "share of uniformly random actions"}

// Entries lists the agents.
func Entries() []Entry {
	entries := []Entry{
		{"random", "a uniformly random legal action", []Option{epsilon},
			func(request) (agents.Player, error) { return agents.Random(), nil }},
		{"heuristic", "rules of thumb for the game", []Option{epsilon},
			func(r request) (agents.Player, error) { return agents.Heuristic(r.game) }},
		{"advice", "Metro Solo's rule sheet: cover the matching top with the fewest points", []Option{epsilon},
			func(r request) (agents.Player, error) { return agents.Advice(r.game) }},
		{"lookahead", "hand-written weights on the lookahead that Klondike's policy has", []Option{epsilon},
			func(r request) (agents.Player, error) { return agents.Lookahead(r.game) }},
		shippedPolicy,
		policyFile,
		onnxFile,
		searchEntry,
		execEntry,
	}
	for i := range entries {
		entries[i].Options = append(slices.Clip(entries[i].Options), Option{"label", "its name", "what results call it"})
	}
	return entries
}

// Parse returns the player that name[:key=value,…] names, labelled with that text, less any
// private path, unless it has label=. Remarks that are not errors go to note, which may be nil.
func Parse(game env.Game, text string, note func(string)) (agents.Player, error) {
	if note == nil {
		note = func(string) {}
	}
	if strings.HasPrefix(strings.TrimSpace(text), external.Prefix) {
		return execEntry.build(request{})
	}
	name, set, err := splitName(text)
	if err != nil {
		return agents.Player{}, err
	}
	entry, err := find(name)
	if err != nil {
		return agents.Player{}, err
	}
	player, err := entry.build(request{game, name, set, note})
	if err != nil {
		return agents.Player{}, err
	}
	if share := set.Float("epsilon", 0, 0, 1); share > 0 {
		player = agents.WithEpsilon(player, share)
	}
	text = strings.TrimSpace(text)
	if player.Name = result.Label(text); player.Name == text {
		player.Recipe = text
	}
	if label, given := set.Text("label"); given {
		if err := setLabel(&player, label); err != nil {
			return agents.Player{}, err
		}
	}
	return player, set.Done()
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
	name, set, err := splitName(text)
	if err != nil {
		return nil
	}
	if IsFile(name) {
		return []string{name}
	}
	if path, given := set.Text("policy"); given && path != "shipped" {
		return []string{path}
	}
	return nil
}

// IsBuiltIn says whether a name is that of an agent which comes with Patience, and needs no file.
func IsBuiltIn(text string) bool {
	name, _, _ := strings.Cut(text, ":")
	_, err := find(name)
	return err == nil && len(Files(text)) == 0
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
