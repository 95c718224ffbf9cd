// Package identity says what a result is of, and is the one place that
// compares two results: for resuming, for joining shards and for verifying.
// Start at [Identity] and [Comparer.Check].
package identity

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Identity is all that decides a result.
type Identity struct {
	// Game is the game's id.
	Game   string  `json:"game"`
	Deals  Deals   `json:"deals,omitzero"`
	Seed   uint64  `json:"seed"`
	Agents []Agent `json:"agents,omitempty"`
	// Settings holds whatever else matters to this kind of result.
	Settings map[string]string `json:"settings,omitempty"`
}

// Deals is a range of a split or of a list.
type Deals struct {
	Split env.Split `json:"split"`
	Start int64     `json:"start"`
	Count int       `json:"count"`
	// Digest is that of these listed deals, and ListDigest that of the whole
	// list that they are from. A stored result may lack either.
	Digest     string `json:"digest"`
	ListDigest string `json:"list_digest"`
}

// Of describes some deals.
func Of(deals env.Deals) Deals {
	return Deals{deals.Split(), deals.Number(0), deals.Len(), deals.Digest(), deals.Whole().Digest()}
}

// Source returns only what all shards of the deals have in common.
func (d Deals) Source() Deals { return Deals{Split: d.Split, ListDigest: d.ListDigest} }

// Agent is known by the digest of its content, or by its name if it has none.
type Agent struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
}

// Learn takes over the digests that id lacks from another result of the same
// thing, so that a third is compared with them.
func (id *Identity) Learn(other Identity) {
	id.Deals.ListDigest = cmp.Or(id.Deals.ListDigest, other.Deals.ListDigest)
	for i := range min(len(id.Agents), len(other.Agents)) {
		id.Agents[i].Digest = cmp.Or(id.Agents[i].Digest, other.Agents[i].Digest)
	}
}

// Digest returns a short hash of some values, as fmt prints them.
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

// Comparer compares results, and warns once of each thing that it cannot check.
type Comparer struct {
	// Note gets the warnings. It may be nil.
	Note   func(string)
	warned []string
}

// Check returns an ErrMismatch that says how the result called name differs
// from the one that is wanted, or nil.
func (c *Comparer) Check(name string, got, want Identity) error {
	if difference := c.difference(got, want); difference != "" {
		return usage.Mismatchf("%s has %s", name, difference)
	}
	return nil
}

func (c *Comparer) difference(got, want Identity) string {
	difference := cmp.Or(gameDifference(got.Game, want.Game), c.dealsDifference(got.Deals, want.Deals), differ("seed", got.Seed, want.Seed))
	keys := slices.Concat(slices.Sorted(maps.Keys(want.Settings)), slices.Sorted(maps.Keys(got.Settings)))
	for _, key := range keys {
		difference = cmp.Or(difference, differ(key, cmp.Or(got.Settings[key], "none"), cmp.Or(want.Settings[key], "none")))
	}
	difference = cmp.Or(difference, differ("a number of agents of", len(got.Agents), len(want.Agents)))
	if difference != "" {
		return difference
	}
	for i, agent := range got.Agents {
		difference = cmp.Or(difference, c.agentDifference(agent, want.Agents[i]))
	}
	return difference
}

func differ[T comparable](what string, got, want T) string {
	if got == want {
		return ""
	}
	return fmt.Sprintf("%s %.200s, not %.200s", what, fmt.Sprint(got), fmt.Sprint(want))
}

// gameDifference cuts two ids down to the options in which they differ.
func gameDifference(got, want string) string {
	gotName, gotOptions, _ := strings.Cut(got, ":")
	wantName, wantOptions, _ := strings.Cut(want, ":")
	if gotName != wantName {
		return differ("the game", gotName, wantName)
	}
	only := func(options, others string) string {
		own := slices.DeleteFunc(strings.Split(options, ","), func(option string) bool { return slices.Contains(strings.Split(others, ","), option) })
		return cmp.Or(strings.Join(own, ","), "the default")
	}
	return differ("a game with", only(gotOptions, wantOptions), only(wantOptions, gotOptions))
}

func (c *Comparer) dealsDifference(got, want Deals) string {
	difference := cmp.Or(
		differ("the split", cmp.Or(got.Split, "of a list"), cmp.Or(want.Split, "of a list")),
		differ("the first deal", got.Start, want.Start),
		differ("a number of episodes of", got.Count, want.Count))
	switch {
	case difference != "" || got.Split != "":
		return difference
	case got.Digest != "" && want.Digest != "":
		return differ("other listed deals, with digest", short(got.Digest), short(want.Digest))
	case got.ListDigest != "" && want.ListDigest != "":
		return differ("deals from another list, with digest", short(got.ListDigest), short(want.ListDigest))
	}
	c.warn("a result of an earlier release does not say which list its deals are from, so only their numbers are compared")
	return ""
}

func short(digest string) string { return fmt.Sprintf("%.12s", digest) }

func (c *Comparer) agentDifference(got, want Agent) string {
	switch {
	case got.Digest != "" && got.Digest == want.Digest:
		return ""
	case got.Digest != "" && want.Digest != "" && got.Name == want.Name:
		return differ(fmt.Sprintf("other weights or options under the agent's name %.200q, with digest", got.Name), short(got.Digest), short(want.Digest))
	case got.Digest != "" && want.Digest != "" || firstName(got.Name) != firstName(want.Name):
		return fmt.Sprintf("the agent %.200q, not %.200q", got.Name, want.Name)
	}
	c.warn(fmt.Sprintf("the agent %.200q has no digest here, so only its name is compared; make sure that it is unchanged", got.Name))
	return ""
}

// firstName is what the first release, which stored no digest, called an agent.
func firstName(name string) string {
	return strings.NewReplacer(":version=1,", ":", ":version=1", "", ",version=1", "").Replace(name)
}

func (c *Comparer) warn(text string) {
	if c.Note != nil && !slices.Contains(c.warned, text) {
		c.warned = append(c.warned, text)
		c.Note(text)
	}
}
