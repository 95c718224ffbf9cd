package eval

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/patience-rl/patience/internal/atomicfile"
	"github.com/patience-rl/patience/internal/usage"
)

// SavedFile is the name of a saved evaluation within its folder.
const SavedFile = "evaluation.json"

const (
	savedFormat   = "patience-evaluation"
	savedVersion  = 1
	maxSavedBytes = 64 << 20
	// examplesOfAKind bounds the examples that have the same winners.
	examplesOfAKind = 3
	maxExamples     = 24
)

// Saved is an evaluation as it is stored.
type Saved struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Report
	// DealsDigest is the env.Deals.Digest of deals from a list.
	DealsDigest string `json:"deals_digest,omitempty"`
	// Examples holds a few deals, each with every agent's game in the order of Agents.
	Examples [][]*Playthrough `json:"examples"`
}

// Examples plays again the first few deals for each set of winners, so that a
// report can show where the players differ.
func Examples(ctx context.Context, config Config, result *Result) ([][]*Playthrough, error) {
	config.verdicts = result.verdicts
	workers := make([]*worker, len(config.Players))
	for i, player := range config.Players {
		workers[i] = newWorker(&config, player, true)
	}
	var examples [][]*Playthrough
	taken, winners := map[string]int{}, make([]byte, len(workers))
	for i := 0; i < result.Episodes && len(examples) < maxExamples; i++ {
		for player := range winners {
			winners[player] = byte(result.won[player][i/64] >> (i % 64) & 1)
		}
		if taken[string(winners)] == examplesOfAKind {
			continue
		}
		taken[string(winners)]++
		var games []*Playthrough
		for _, worker := range workers {
			played, err := worker.play(ctx, i, i+1)
			if err != nil {
				return nil, err
			}
			games = append(games, played.games...)
		}
		examples = append(examples, games)
	}
	return examples, nil
}

// Save writes the evaluation into dir, in place of any that is there.
func (s Saved) Save(dir string) error {
	s.Format, s.Version = savedFormat, savedVersion
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(filepath.Join(dir, SavedFile), append(data, '\n'))
}

// Load reads the evaluation saved in dir.
func Load(dir string) (*Saved, error) {
	path := filepath.Join(dir, SavedFile)
	file, err := os.Open(path)
	if err != nil {
		return nil, usage.Errorf("%w; save an evaluation with eval --out", err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Size() > maxSavedBytes {
		return nil, usage.Errorf("%s is larger than the limit of %d MiB for a saved evaluation", path, maxSavedBytes>>20)
	}
	var saved Saved
	if err := json.NewDecoder(io.LimitReader(file, maxSavedBytes)).Decode(&saved); err != nil {
		return nil, usage.Errorf("%s is damaged (%w); run the evaluation again", path, err)
	}
	if saved.Format != savedFormat || saved.Version != savedVersion {
		return nil, usage.Errorf("%s has format %.40q version %d, want %s version %d; a later version needs a later patience",
			path, saved.Format, saved.Version, savedFormat, savedVersion)
	}
	return &saved, nil
}
