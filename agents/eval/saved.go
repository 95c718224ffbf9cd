package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// The files of a saved evaluation, within its folder.
const (
	SavedFile = "evaluation.json"
	// GamesFile has a row for every game.
	GamesFile = "games.parquet"
)

const (
	savedFormat   = "patience-evaluation"
	savedVersion  = 1
	maxSavedBytes = 1 << 30
	// stageName is the name under which an evaluation locks its folder.
	stageName = "evaluation"
)

// Saved is an evaluation as it is stored.
type Saved struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Report
	// DealsDigest is the env.Deals.Digest of deals from a list. ListDigest and
	// ListLength describe all of that list, which its shards have in common.
	DealsDigest string `json:"deals_digest,omitempty"`
	ListDigest  string `json:"list_digest,omitempty"`
	ListLength  int    `json:"list_length,omitempty"`
	// AgentDigests and Endings are in the order of Agents. The first release stored neither.
	AgentDigests []string  `json:"agent_digests,omitempty"`
	Endings      []Endings `json:"endings,omitempty"`
	// Examples holds a few deals, each with every agent's game in the order of Agents.
	Examples [][]*Playthrough `json:"examples"`
}

// Endings tallies where one agent's lost games stopped.
type Endings struct {
	// Placed counts them by their cards placed, and Blockers by the card that could not be played.
	Placed   map[int]int `json:"placed"`
	Blockers map[int]int `json:"blockers,omitempty"`
}

func (e *Endings) count(game *playedGame) {
	if game.Won() {
		return
	}
	addCount(&e.Placed, game.Placed, 1)
	if game.blocker != env.NoCard {
		addCount(&e.Blockers, game.blocker, 1)
	}
}

func addCount[K comparable](counts *map[K]int, key K, count int) {
	if *counts == nil {
		*counts = map[K]int{}
	}
	(*counts)[key] += count
}

func addCounts[K comparable](counts *map[K]int, more map[K]int) {
	for key, count := range more {
		addCount(counts, key, count)
	}
}

// identity is what the evaluation is of.
func (s *Saved) identity() identity.Identity {
	id := s.Report.identity()
	id.Deals.Digest, id.Deals.ListDigest = s.DealsDigest, s.ListDigest
	for i := range min(len(id.Agents), len(s.AgentDigests)) {
		id.Agents[i].Digest = s.AgentDigests[i]
	}
	return id
}

// identity is what an evaluation with this config would be of.
func (c *Config) identity() identity.Identity {
	id := identity.Identity{Game: c.Game.Spec().ID, Deals: identity.Of(c.Deals), Seed: c.Seed, Settings: settingsOf(c.Repeats, c.SolveStates, c.Agreement)}
	for _, player := range c.Players {
		id.Agents = append(id.Agents, identity.Agent{Name: player.Name, Digest: player.Digest})
	}
	return id
}

// toSave returns the result as it is stored.
func (r *Result) toSave(config *Config) *Saved {
	deals := identity.Of(config.Deals)
	saved := &Saved{Report: r.Report, DealsDigest: deals.Digest, ListDigest: deals.ListDigest, Examples: r.examples(config)}
	if deals.Split == "" {
		saved.ListLength = config.Deals.Whole().Len()
	}
	for i, player := range r.players {
		saved.AgentDigests = append(saved.AgentDigests, config.Players[i].Digest)
		saved.Endings = append(saved.Endings, player.endings)
	}
	return saved
}

// examples picks the first few deals for each set of winners, among the games that were kept.
func (r *Result) examples(config *Config) [][]*Playthrough {
	kept := r.Episodes
	for _, player := range r.players {
		kept = min(kept, len(player.firstGames))
	}
	var chosen exampleSet
	replayer, winners := newReplayer(config.Game, config.Deals), make([]bool, len(r.players))
	for i := range kept {
		steps := 0
		for index, player := range r.players {
			winners[index] = r.Won(index, i)
			steps += len(player.firstGames[i].actions)
		}
		if !chosen.takes(winners, steps) {
			continue
		}
		var games []*Playthrough
		for index, player := range r.players {
			game := replayer.playthrough(r.Agents[index].Agent, i, player.firstGames[i].actions)
			game.Loss = player.firstGames[i].loss
			games = append(games, game)
		}
		chosen.deals = append(chosen.deals, games)
	}
	return chosen.deals
}

// The bounds on an evaluation's examples.
const (
	examplesOfAKind = 3 // that have the same winners
	maxExamples     = 24
	maxExampleSteps = 1 << 20
)

type exampleSet struct {
	deals  [][]*Playthrough
	ofKind map[string]int
	steps  int
}

// takes reports whether there is room for a deal, and if so counts it.
func (e *exampleSet) takes(winners []bool, steps int) bool {
	if len(e.deals) == maxExamples || e.steps+steps > maxExampleSteps {
		return false
	}
	kind := fmt.Sprint(winners)
	if e.ofKind[kind] == examplesOfAKind {
		return false
	}
	addCount(&e.ofKind, kind, 1)
	e.steps += steps
	return true
}

// Examples plays again the first few deals for each set of winners, so that a
// report can show where the players differ.
//
// Deprecated: RunAndSave stores examples without playing them again.
func Examples(ctx context.Context, config Config, result *Result) ([][]*Playthrough, error) {
	var chosen exampleSet
	all, winners := config.Deals, make([]bool, len(config.Players))
	config.Repeats, config.Agreement, config.Progress = 1, false, nil
	for i := range result.Episodes {
		for player := range winners {
			winners[player] = result.Won(player, i)
		}
		if !chosen.takes(winners, 0) {
			continue
		}
		var games []*Playthrough
		config.Deals = all.Slice(i, i+1)
		config.Record = func(game *Playthrough) error {
			games = append(games, game)
			return nil
		}
		if _, err := Run(ctx, config); err != nil {
			return nil, err
		}
		chosen.deals = append(chosen.deals, games)
	}
	return chosen.deals, nil
}

// Save writes the evaluation into dir, in place of any that is there. It has no GamesFile.
func (s Saved) Save(dir string) error {
	stage, err := output.Begin(dir, stageName, nil)
	if err != nil {
		return err
	}
	defer stage.Close()
	return s.publish(stage)
}

// publish puts the evaluation in place, after any other files that are staged for it.
func (s Saved) publish(stage *output.Stage, others ...string) error {
	s.Format, s.Version = savedFormat, savedVersion
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := stage.WriteFile(SavedFile, append(data, '\n')); err != nil {
		return err
	}
	return stage.Publish(append(others, SavedFile), GamesFile)
}

// IsSaved reports whether dir holds a saved evaluation.
func IsSaved(dir string) bool {
	return output.Settle(dir) == nil && output.Exists(filepath.Join(dir, SavedFile))
}

// Load reads the evaluation saved in dir.
func Load(dir string) (*Saved, error) {
	if err := output.Settle(dir); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, SavedFile)
	file, err := os.Open(path)
	if err != nil {
		return nil, usage.Errorf("%w; want a folder in which an evaluation was saved", err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxSavedBytes {
		return nil, usage.Errorf("%s is larger than the limit of %d MiB for a saved evaluation", path, maxSavedBytes>>20)
	}
	var saved Saved
	if err := json.NewDecoder(io.LimitReader(file, maxSavedBytes)).Decode(&saved); err != nil {
		return nil, usage.Damagedf("%s is damaged (%w); run the evaluation again", path, err)
	}
	if saved.Format != savedFormat || saved.Version != savedVersion {
		return nil, usage.Damagedf("%s has format %.40q version %d, want %s version %d; a later version needs a later patience",
			path, saved.Format, saved.Version, savedFormat, savedVersion)
	}
	if slices.ContainsFunc(saved.Examples, func(games []*Playthrough) bool { return len(games) == 0 || slices.Contains(games, nil) }) {
		return nil, usage.Damagedf("%s is damaged (an example has no game); run the evaluation again", path)
	}
	return &saved, nil
}
