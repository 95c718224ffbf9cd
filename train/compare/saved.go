package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Evaluated is a setting of any trainer: the folders in which its seeds' evaluations were saved.
type Evaluated struct {
	Name        string
	Evaluations []string
}

// Saved compares settings by their evaluations, on the deals that all their seeds share. It
// plays nothing. Every agent is a seed, but for those that come with Patience.
func Saved(ctx context.Context, settings []Evaluated) (*Result, error) {
	var dirs []string
	for _, setting := range settings {
		dirs = append(dirs, setting.Evaluations...)
	}
	read, err := eval.PairSaved(ctx, dirs)
	if err != nil {
		return nil, err
	}
	r := &Result{Game: read.Game, Name: read.Name, Scale: read.Scale, Pairs: []Pair{}, Notes: read.Notes}
	seeds, err := r.findSeeds(read.Agents)
	if err != nil {
		return nil, err
	}
	common := read.Common(seeds)
	for _, evaluated := range settings {
		name, _ := json.Marshal(evaluated.Name) // a string always encodes
		setting := Setting{Differs: map[string]json.RawMessage{"folder": name}}
		var played []Played
		for i, seed := range seeds {
			place := slices.IndexFunc(seed.Evaluations, func(dir string) bool { return slices.Contains(evaluated.Evaluations, dir) })
			if place < 0 {
				continue
			}
			if r.Episodes = len(common[i]); r.Episodes < 2 {
				return nil, usage.Mismatchf("the seeds share %d deals, want 2 or more; evaluate them all on the same deals", r.Episodes)
			}
			run := Played{Name: seed.Name, Games: common[i]}
			if seed.Digest != result.ByChance {
				run.Digest = seed.Digest
			}
			played, setting.Runs = append(played, run), append(setting.Runs, seed.Evaluations[place])
		}
		if len(played) == 0 {
			return nil, usage.Errorf("%s holds no games of an agent of yours; want an evaluation of each seed's model", evaluated.Name)
		}
		r.Add(setting, played)
	}
	if i := slices.IndexFunc(seeds, func(c *eval.Contender) bool { return c.Episodes > r.Episodes }); i >= 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s played %d games, but only one on each of the %d shared deals counts", seeds[i].Name, seeds[i].Episodes, r.Episodes))
	}
	r.Rank()
	return r, nil
}

// findSeeds returns the agents that do not come with Patience. They must all have played one split or list.
func (r *Result) findSeeds(all []*eval.Contender) (seeds []*eval.Contender, _ error) {
	game, _ := games.FromID(r.Game) // no agent ships for any other
	for _, c := range all {
		isBuiltIn, isKnown := catalog.IsBuiltIn(game, c.Kind, result.Agent{Label: c.Label, Digest: c.Digest})
		if !isKnown {
			r.Notes = append(r.Notes, c.Name+" is no seed: an earlier release saved it under a built-in agent's name; if it is yours, evaluate it again")
		}
		if isBuiltIn || !isKnown || !c.IsPaired() {
			continue
		}
		if seeds != nil && c.Starts.Origin() != r.Origin() {
			return nil, usage.Mismatchf("%s played %s, but %s %s; give evaluations of one split or list", c.Name, c.Starts.Noun(2), seeds[0].Name, r.Noun(2))
		}
		seeds = append(seeds, c)
		if c.Starts.Start >= r.Start {
			r.Starts = c.Starts
		}
	}
	return seeds, nil
}
