package datasets

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/table"
)

// This file takes over what earlier releases stored. They staged whole parts, listed in
// a manifest. Format 1 has observations of a fixed width, which are read like any others.
const (
	checkpointName = "checkpoint.json"
	// forcedName marked an export that is to replace what is in the folder.
	forcedName = "forced"
)

// isOld reports whether a shard cannot join today's as it is.
func (h *Header) isOld() bool { return h.Version < formatVersion || h.AgentDigest == "" }

// hasCards reports whether the dataset has its table of cards and its blockers, which came with format 3.
func (h *Header) hasCards() bool { return h.Version >= 3 }

func (h *Header) absentEpisodeFields() []string {
	if h.hasCards() {
		return nil
	}
	return []string{"Blocker"}
}

// convert writes another shard of the same export again, from its stored games.
func (s *shardWriter) convert(ctx context.Context, old *Manifest) error {
	config := s.Config
	config.Shard, config.Resume, config.Progress = old.Shard, true, func(int) {}
	other, err := newShardWriter(s.dir, config)
	if err != nil {
		return err
	}
	other.converts = true
	return other.write(ctx)
}

func (s *shardWriter) adoptCheckpoint(work *result.Work) error {
	path := work.Path(checkpointName)
	if !output.Exists(path) {
		return nil
	}
	m, err := readManifest(path)
	if err != nil {
		return err
	}
	staged, keep := newDataset(s.dir, work.Path, m), []string{checkpointName, forcedName}
	for _, file := range m.Files {
		keep = append(keep, file.Path)
	}
	if !s.isSound(staged) {
		staged = staged.Slice(0, 0)
	}
	// The first release left no mark, but staged work beside a published shard was always forced.
	isForced := output.Exists(work.Path(forcedName)) || output.Exists(filepath.Join(s.dir, m.fileName()))
	if err := adopt(work, staged, result.Claim{Identity: m.identity(), Replaces: isForced}, keep...); err != nil {
		return err
	}
	return output.Do(func() error { return os.Remove(path) })
}

// adopt begins work with a journal of some stored games.
func adopt(work *result.Work, stored *Dataset, claim result.Claim, keep ...string) error {
	if err := work.Begin(claim, keep...); err != nil {
		return err
	}
	journal := result.OpenJournal[record](work, journalName)
	badReplies := stored.Totals().BadReplies
	err := stored.eachRecord(func(_ *Episode, game *record) error {
		// Only their total is stored, so the first game carries it.
		game.BadReplies, badReplies = badReplies, 0
		return journal.Add(result.Key{Seed: stored.Seed, Deal: game.Number}, game)
	})
	return cmp.Or(err, journal.Flush())
}

// featuresIn returns the set that an export in dir has begun with, as the default changes between releases.
func featuresIn(dir string) string {
	found, _ := listFolder(dir) // a new folder has none
	for _, name := range output.Stages(dir) {
		if claim, _ := result.ReadClaim(dir, name); claim.Identity.Settings["features"] != "" {
			return claim.Identity.Settings["features"]
		}
		found.manifests = append(found.manifests, filepath.Join(output.StagePath("", name), checkpointName))
	}
	for _, name := range found.manifests {
		if m, err := readManifest(filepath.Join(dir, name)); err == nil {
			return cmp.Or(m.Features, env.DefaultFeatures)
		}
	}
	return env.DefaultFeatures
}

// footerValue returns a value of a Parquet file's metadata, or "".
func footerValue(path, key string) string {
	file, err := openPlainFile(path, maxFileBytes)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	size, _ := file.Seek(0, io.SeekEnd)
	source, err := table.Open(file, size)
	if err != nil {
		return ""
	}
	return source.Lookup(key)
}
