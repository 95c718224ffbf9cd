package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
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
)

// Saved is an evaluation as it is stored.
type Saved struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Report
	// ShardOf is the range of all shards, if this is one.
	ShardOf result.Range `json:"shard_of,omitzero"`
	// DealsDigest is the env.Deals.Digest of deals from a list, and ListLength is that of all of the list.
	DealsDigest string `json:"deals_digest,omitempty"`
	ListLength  int    `json:"list_length,omitempty"`
	// ListDigest is where earlier releases stored the List's.
	ListDigest string `json:"list_digest,omitempty"`
	// These are in the order of Agents. Earlier releases stored no kinds, and the first none of them.
	AgentKinds   []string  `json:"agent_kinds,omitempty"`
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

// Identity is what the evaluation is of.
func (s *Saved) Identity() result.Identity {
	id := result.Identity{Game: result.Rules(s.Game), Seed: s.Seed}
	id.Deals = result.Deals{Split: string(s.Split), Range: result.Range{Start: s.Start, Count: s.Episodes}, Digest: s.DealsDigest, ListDigest: s.List.Digest}
	id.Settings = map[string]string{
		"repeats": fmt.Sprint(s.repeats()), "agreement": fmt.Sprint(len(s.Agreement) > 0), "luck": s.LuckDigest,
		"solve": fmt.Sprint("with a budget of ", cmp.Or(s.Solver, &Solvability{}).MaxStates),
	}
	if s.Repeats > 1 && s.List.UnknownCards {
		id.Settings["repeats"] += ", each with other unknown cards" // earlier releases repeated one table
	}
	for i, score := range s.Agents {
		id.Agents = append(id.Agents, result.Agent{Label: score.Agent})
		if i < len(s.AgentDigests) {
			id.Agents[i].Digest = s.AgentDigests[i]
		}
	}
	return id
}

// publish puts the evaluation in place, after its games if it has any.
func (s *Saved) publish(work *result.Work, games *gamesWriter) error {
	s.Format, s.Version = savedFormat, savedVersion
	for _, score := range s.Agents {
		s.AgentKinds = append(s.AgentKinds, score.Kind)
	}
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	if err := work.WriteFile(SavedFile, append(data, '\n')); err != nil {
		return err
	}
	if games == nil {
		return work.Finish([]string{SavedFile})
	}
	if err := games.close(); err != nil {
		return err
	}
	return work.Finish([]string{GamesFile, SavedFile})
}

// withOutcomes adds who won which deal, if the evaluation's folder has a GamesFile.
func (s *Saved) withOutcomes(dir string) (*Result, error) {
	r := newResult(s.Report)
	if !output.Exists(filepath.Join(dir, GamesFile)) {
		return r, nil
	}
	err := s.readGames(dir, r.putRow)
	r.summarize()
	return r, err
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
	data, err := limits.ReadFile(path, maxSavedBytes)
	if err != nil {
		return nil, usage.Errorf("%w; want a folder in which an evaluation was saved", err)
	}
	var saved Saved
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, usage.Damagedf("%s is damaged (%w); run the evaluation again", path, err)
	}
	if saved.Format != savedFormat || saved.Version != savedVersion {
		return nil, usage.Damagedf("%s has format %.40q version %d, want %s version %d; a later version needs a later patience",
			path, saved.Format, saved.Version, savedFormat, savedVersion)
	}
	if !saved.isWhole() {
		return nil, usage.Damagedf("%s is damaged (it lacks some of its figures or examples); run the evaluation again", path)
	}
	for i := range min(len(saved.Agents), len(saved.AgentKinds)) {
		saved.Agents[i].Kind = saved.AgentKinds[i]
	}
	saved.upgrade()
	return &saved, nil
}

func (s *Saved) isWhole() bool {
	pairs := len(s.Agents) * (len(s.Agents) - 1) / 2
	lacksGame := func(games []*Playthrough) bool { return len(games) == 0 || slices.Contains(games, nil) }
	lacksReview := func(score Score) bool { return s.Solver != nil && score.Review == nil }
	lacksTallies := func(a Agreement) bool { return a.ByKind == nil || a.ByStage == nil }
	return len(s.Pairs) == pairs && (s.WithoutLuck == nil || len(s.WithoutLuck) == pairs) && !slices.ContainsFunc(s.Agreement, lacksTallies) &&
		!slices.ContainsFunc(s.Examples, lacksGame) && !slices.ContainsFunc(s.Agents, lacksReview)
}

// upgrade says what an evaluation of an earlier release shows, but does not state.
func (s *Saved) upgrade() {
	if s.Scale.Total == 0 {
		s.Scale = ScaleOfID(s.Game)
	}
	for i, score := range s.Agents {
		s.Agents[i].MeanCards = float64(score.CardsPlaced) / float64(max(score.Episodes, 1))
	}
	s.List.Digest = cmp.Or(s.List.Digest, s.ListDigest)
	if s.Split == "" && len(s.Examples) > 0 {
		s.List.Kind = env.KindOfStart(s.Examples[0][0].Deal)
	}
	for i := range s.WithoutLuck {
		s.WithoutLuck[i].setFigures(s.Episodes)
	}
}
