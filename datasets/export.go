package datasets

import (
	"cmp"
	"context"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// Config describes an export.
type Config struct {
	Game   env.Game
	Player agents.Player
	// Deals are those of all shards together.
	Deals env.Deals
	Seed  uint64
	// Shard, counted from 0, is the one of Shards to write. Shards may share a
	// folder and run at once. Leave both 0 for the whole dataset.
	Shard, Shards int
	// Features adds to each step the set of features that training uses, and FeatureSet that of this name.
	Features   bool
	FeatureSet string
	// SolveStates, unless 0, adds a Label for each legal action, with that
	// budget for each. DefaultSolveStates suits most uses.
	SolveStates int64

	// Resume keeps the episodes that the same export has finished before.
	// Force replaces them, once the new files are complete.
	Resume, Force bool
	// Workers is 0 for all cores. The rows do not depend on it.
	Workers int
	// Progress, if set, is told how many of the shard's episodes are played.
	Progress func(episodes int)
	// Note, if set, gets remarks that are not errors.
	Note func(string)
}

// Export plays the deals and writes them to the folder dir. No file appears in
// its tables before the shard is complete. If ctx ends or the agent fails, the
// episodes played so far are kept for Resume.
func Export(ctx context.Context, dir string, config Config) (*Manifest, error) {
	if config.Note == nil {
		config.Note = func(string) {}
	}
	if config.Progress == nil {
		config.Progress = func(int) {}
	}
	if config.Features {
		config.FeatureSet = cmp.Or(config.FeatureSet, env.DefaultFeatures)
	}
	shard, err := newShardWriter(dir, config)
	if err != nil {
		return nil, err
	}
	if err := shard.write(ctx); err != nil {
		return nil, err
	}
	return shard.manifest, writeCard(dir, &config)
}
