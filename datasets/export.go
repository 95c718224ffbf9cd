package datasets

import (
	"cmp"
	"context"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/rollout"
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
	// Features adds the first of the game's env.FeatureSets to each step.
	Features bool
	// SolveStates, unless 0, adds a Label for each legal action, with that
	// budget for each. DefaultSolveStates suits most uses.
	SolveStates int64
	// FormatVersion is 1 or 2. With 0 it is that of the dataset which is being
	// continued, or else the newest.
	FormatVersion int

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
var ErrExists = env.ErrExists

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
	shard := &shardWriter{dir: dir, config: &config, manifest: manifest}
	shard.comparer.Note = config.Note
	if shard.stage, err = waitForStage(ctx, dir, manifest.shardName(), config.Note); err != nil {
		return nil, err
	}
	defer shard.close()
	finished, err := shard.admit(ctx)
	if err == nil && finished == nil {
		if err = newPipeline(&config, shard).run(ctx); err == nil {
			err = shard.publish()
		}
	}
	if err != nil {
		return nil, err
	}
	return shard.manifest, writeCard(dir, config.Game, config.Note)
}

func (c *Config) newManifest() (*Manifest, error) {
	if err := rollout.Check(c.Game, c.Player, c.Deals); err != nil {
		return nil, err
	}
	if c.Resume && c.Force {
		return nil, usage.Errorf("`resume` keeps what `force` replaces; give one of them")
	}
	spec := c.Game.Spec()
	m := &Manifest{Shard: c.Shard, Files: []File{}, Header: Header{
		Format: formatName, Version: cmp.Or(c.FormatVersion, formatVersion), SolveStates: c.SolveStates,
		Game: spec.ID, GameName: spec.Name, ObservationShape: spec.ObservationShape, Actions: spec.Actions,
		Agent: strings.ToValidUTF8(c.Player.Name, "\ufffd"), AgentDigest: c.Player.Digest, Seed: c.Seed,
		Split: c.Deals.Split(), DealsDigest: c.Deals.Digest(), Start: c.Deals.Number(0), TotalEpisodes: c.Deals.Len(), Shards: max(c.Shards, 1),
	}}
	if c.Features {
		set := env.FeatureSets(c.Game)[0]
		m.Features, m.FeatureSize = set.Name, set.Size
	}
	if err := m.check(); err != nil {
		return nil, usage.Errorf("cannot export: %w", err)
	}
	_, err := newLabeller(context.Background(), c.SolveStates, c.Game, nil)
	return m, err
}
