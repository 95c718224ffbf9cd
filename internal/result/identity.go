// Package result is what evaluations, verdicts, datasets and runs have in common.
// An [Identity] says what one is of. [Open] refuses, resumes or replaces one, a
// [Journal] keeps its finished games meanwhile, and a [Joiner] checks its shards.
package result

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// Identity is all that decides a result. It is stored, so its keys never change.
type Identity struct {
	// Game is the game's id.
	Game   string  `json:"game"`
	Deals  Deals   `json:"deals,omitzero"`
	Seed   uint64  `json:"seed"`
	Agents []Agent `json:"agents,omitempty"`
	// Settings holds whatever else matters to this kind of result, by the names of its flags.
	Settings map[string]string `json:"settings,omitempty"`
}

// Range is some consecutive deals.
type Range struct {
	Start int64 `json:"start"`
	Count int   `json:"count"`
}

// End returns the number of the deal after the last.
func (r Range) End() int64 { return r.Start + int64(r.Count) }

// Deals is a range of a split or of a list.
type Deals struct {
	Split string `json:"split"`
	Range
	// Digest is that of these listed deals, and ListDigest that of the whole
	// list that they are from. A stored result may lack either.
	Digest     string `json:"digest"`
	ListDigest string `json:"list_digest"`
}

// Agent is known by its digest. Its label is for people.
type Agent struct {
	Label  string `json:"name"`
	Digest string `json:"digest"`
}

// ByChance is the digest of an agent that nothing identifies. It matches none, not even itself.
const ByChance = "chance"

// Is reports whether two agents have one digest, and one that identifies them.
func (a Agent) Is(other Agent) bool {
	return a.Digest == other.Digest && a.Digest != "" && a.Digest != ByChance
}

// VersionAdvice says how such an agent gets a digest.
const VersionAdvice = `give it a version: "version" in an exec: agent's answers, version= in Python, or a Player's Digest in Go`

// Digest returns a short hash of some values, as fmt prints them. Give it no
// struct, as a new field would change every stored digest.
func Digest(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		if data, isData := part.([]byte); isData {
			hash.Write(data)
		} else {
			_, _ = fmt.Fprintf(hash, "%v\x00", part) // a hash never fails
		}
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// Rules returns a game's id without its observation, which belongs to the agent.
func Rules(id string) string {
	rules, _, _ := strings.Cut(id, ",observation=")
	return rules
}

// Check returns an ErrMismatch that says how the result called name differs from
// the one that is wanted, or nil. It passes over any digest that either lacks.
func (id Identity) Check(name string, want Identity) error {
	differences := []string{gameDifference(id.Game, want.Game), id.Deals.difference(want.Deals), differ("seed", id.Seed, want.Seed)}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(want.Settings)), slices.Sorted(maps.Keys(id.Settings))) {
		differences = append(differences, differ("`"+key+"`", cmp.Or(id.Settings[key], "none"), cmp.Or(want.Settings[key], "none")))
	}
	differences = append(differences, differ("a number of agents of", len(id.Agents), len(want.Agents)))
	for i := range min(len(id.Agents), len(want.Agents)) {
		differences = append(differences, id.Agents[i].difference(want.Agents[i]))
	}
	if difference := cmp.Or(differences...); difference != "" {
		return usage.Mismatchf("%s has %s", name, difference)
	}
	return nil
}

func differ[T comparable](what string, got, want T) string {
	if got == want {
		return ""
	}
	return fmt.Sprintf("%s %.200s, not %.200s", what, fmt.Sprint(got), fmt.Sprint(want))
}

func differInDigest(what, got, want string) string {
	if got == "" || want == "" || got == want {
		return ""
	}
	return fmt.Sprintf("%s, with digest %.20s, not %.20s", what, got, want)
}

// gameDifference cuts two ids down to the options in which they differ.
func gameDifference(got, want string) string {
	gotName, gotOptions, _ := strings.Cut(got, ":")
	wantName, wantOptions, _ := strings.Cut(want, ":")
	if gotName != wantName {
		return differ("the game", gotName, wantName)
	}
	return differ("a game with", ownOptions(gotOptions, wantOptions), ownOptions(wantOptions, gotOptions))
}

func ownOptions(options, others string) string {
	isShared := func(option string) bool { return slices.Contains(strings.Split(others, ","), option) }
	own := slices.DeleteFunc(strings.Split(options, ","), isShared)
	return cmp.Or(strings.Join(own, ","), "the default")
}

func (d Deals) difference(want Deals) string {
	ofList := differInDigest("deals from another list", d.ListDigest, want.ListDigest)
	if d.Digest != "" && want.Digest != "" {
		ofList = differInDigest("other listed deals", d.Digest, want.Digest)
	}
	return cmp.Or(
		differ("the split", cmp.Or(d.Split, "of a list"), cmp.Or(want.Split, "of a list")),
		differ("the first deal", d.Start, want.Start),
		differ("a number of episodes of", d.Count, want.Count),
		ofList)
}

func (a Agent) difference(want Agent) string {
	switch {
	case a.Digest == ByChance || want.Digest == ByChance:
		return fmt.Sprintf("the agent %.200q, but one that plays by chance cannot be known again (%s)", a.Label, VersionAdvice)
	case a.Label == want.Label:
		return differInDigest(fmt.Sprintf("other weights or options under the agent's label %.200q", a.Label), a.Digest, want.Digest)
	}
	return differInDigest(fmt.Sprintf("the agent %.200q, not %.200q", a.Label, want.Label), a.Digest, want.Digest)
}
