package compare

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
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
	read, err := eval.ReadSaved(ctx, dirs)
	if err != nil {
		return nil, err
	}
	seeds := slices.DeleteFunc(read.Agents, func(c eval.Contender) bool { return catalog.IsBuiltIn(c.Label) })
	won, start := read.Common(seeds)
	r := &Result{Game: read.Game, Name: read.Name, Split: read.Split, Start: start, Pairs: []Pair{}, Notes: read.Notes}
	for _, evaluated := range settings {
		name, _ := json.Marshal(evaluated.Name) // a string always encodes
		setting := Setting{Differs: map[string]json.RawMessage{"folder": name}}
		var played []Played
		for i, seed := range seeds {
			place := slices.IndexFunc(seed.Evaluations, func(dir string) bool { return slices.Contains(evaluated.Evaluations, dir) })
			if place < 0 {
				continue
			}
			if r.Episodes = len(won[i]); r.Episodes < 2 {
				return nil, usage.Mismatchf("the seeds share %d deals, want 2 or more; evaluate them all on the same deals", r.Episodes)
			}
			run := Played{Name: seed.Name, Outcomes: runs.NewOutcomes(r.Episodes, func(deal int) bool { return won[i][deal] })}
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
	if i := slices.IndexFunc(seeds, func(c eval.Contender) bool { return c.Episodes > r.Episodes }); i >= 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s played %d games, but only one on each of the %d shared deals counts", seeds[i].Name, seeds[i].Episodes, r.Episodes))
	}
	r.Rank()
	return r, nil
}
