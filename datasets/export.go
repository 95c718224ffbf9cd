package datasets

import (
	"context"
	"errors"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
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
	// Features adds the game's default env.FeatureSet to each step.
	Features bool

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

// ErrExists is wrapped by the error for a folder whose result would be lost.
var ErrExists = errors.New("already holds a dataset")

// Export plays the deals and writes them to the folder dir. No file appears in
// its tables before the shard is complete. If ctx ends or the agent fails, the
// episodes played so far are kept for Resume.
func Export(ctx context.Context, dir string, config Config) (*Manifest, error) {
	manifest, err := config.newManifest()
	if err != nil {
		return nil, err
	}
	if config.Note == nil {
		config.Note = func(string) {}
	}
	if config.Progress == nil {
		config.Progress = func(int) {}
	}
	shard := &shardWriter{dir: dir, manifest: manifest}
	if err := shard.lock(ctx, config.Note); err != nil {
		return nil, err
	}
	defer shard.unlock()
	if finished, err := shard.prepare(&config); err != nil || finished != nil {
		return finished, err
	}
	if err := newPipeline(&config, shard).run(ctx); err != nil {
		return nil, err
	}
	if err := shard.publish(); err != nil {
		return nil, err
	}
	return shard.manifest, nil
}

func (c *Config) newManifest() (*Manifest, error) {
	switch {
	case c.Game == nil || c.Player.New == nil:
		return nil, usage.Errorf("an export needs a Game and a Player")
	case c.Resume && c.Force:
		return nil, usage.Errorf("an export can resume or be forced, not both")
	}
	spec := c.Game.Spec()
	m := &Manifest{Shard: c.Shard, Files: []File{}, Header: Header{
		Format: formatName, Version: formatVersion,
		Game: spec.ID, GameName: spec.Name, ObservationShape: spec.ObservationShape, Actions: spec.Actions,
		Agent: strings.ToValidUTF8(c.Player.Name, "\ufffd"), Seed: c.Seed,
		Split: c.Deals.Split(), DealsDigest: c.Deals.Digest(), Start: c.Deals.Number(0), TotalEpisodes: c.Deals.Len(), Shards: max(c.Shards, 1),
	}}
	if c.Features {
		set := env.FeatureSets(c.Game)[0]
		m.Features, m.FeatureSize = set.Name, set.Size
	}
	if err := m.check(); err != nil {
		return nil, usage.Errorf("cannot export: %w", err)
	}
	return m, nil
}
