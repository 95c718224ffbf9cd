package datasets

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// This file decides whether an export may write to a folder, and what becomes
// of the work that is there.

// admit returns the shard's manifest if nothing is left to do. Otherwise it
// leaves a checkpoint in the stage, by which other exports know this one.
func (s *shardWriter) admit(ctx context.Context) (finished *Manifest, err error) {
	checkpoint := s.stage.Path(checkpointName)
	unfinished, _ := readManifest(checkpoint)
	hasWork := output.Exists(checkpoint) && (unfinished == nil || len(unfinished.Files) > 0)
	s.stage.Keep = hasWork

	// Exports that start at once take turns, so that each sees the other.
	turn, err := waitForStage(ctx, s.dir, "export", func(string) {})
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	found, err := listFolder(s.dir)
	if err != nil {
		return nil, err
	}
	c, published := s.config, filepath.Join(s.dir, s.manifest.fileName())
	forced := c.Force || c.Resume && unfinished != nil && output.Exists(s.stage.Path(forcedName)) && s.checkSame(checkpoint, unfinished) == nil
	if err := errors.Join(s.checkPublished(found, forced), s.checkStaged(forced)); err != nil {
		return nil, err
	}
	switch {
	case c.Force:
	case !c.Resume && hasWork:
		return nil, usage.Existsf("%s already holds a dataset that is unfinished; %s", s.dir, resumeOrForce)
	case !c.Resume && slices.ContainsFunc(slices.Concat(found.manifests, found.tables), s.replaces):
		return nil, usage.Existsf("%s already holds a dataset; %s", s.dir, resumeOrForce)
	case hasWork:
		if _, err := s.resume(checkpoint, s.stage.Path); err != nil {
			return nil, err
		}
		// The first release left no mark, but staged work beside a published shard was always forced.
		forced = forced || output.Exists(published)
	case !forced && output.Exists(published):
		if whole, err := s.resume(published, func(path string) string { return filepath.Join(s.dir, path) }); err != nil || whole {
			return s.manifest, err
		}
	}
	return nil, s.claimStage(forced)
}

const resumeOrForce = "give `resume` to keep it and do the rest, or `force` to replace it"

// claimStage clears away all that is staged but the parts in the manifest.
func (s *shardWriter) claimStage(forced bool) error {
	keep := []string{checkpointName}
	for _, file := range s.manifest.Files {
		keep = append(keep, file.Path)
	}
	if forced {
		keep = append(keep, forcedName)
		if err := s.stage.WriteFile(forcedName, nil); err != nil {
			return err
		}
	}
	if err := s.saveCheckpoint(); err != nil {
		return err
	}
	s.stage.Keep = len(s.manifest.Files) > 0 || forced
	return s.stage.Clear(keep...)
}

// checkSame compares another part of a dataset with this export.
func (s *shardWriter) checkSame(path string, other *Manifest) error {
	want := s.manifest.Header
	if s.config.FormatVersion == 0 && want.SolveStates == 0 {
		want.Version = other.Version
	}
	return s.comparer.Check(path, other.identity(), want.identity())
}

// resume goes on from an earlier run of the same export, and reports whether
// the files that its manifest lists are still sound.
func (s *shardWriter) resume(path string, locate func(string) string) (sound bool, err error) {
	earlier, err := readManifest(path)
	if err != nil {
		return false, err
	}
	if err := s.checkSame(path, earlier); err != nil {
		return false, fmt.Errorf("cannot resume: %w; choose another folder, or give `force`", err)
	}
	for _, file := range earlier.Files {
		if file.checkSum(locate(file.Path)) != nil {
			s.config.Note(locate(file.Path) + " is missing or damaged, so the shard starts afresh")
			return false, nil
		}
	}
	s.manifest = earlier
	return true, nil
}

// checkPublished refuses a folder whose other files would mix their rows with
// this shard's. Force lets the shards of a new export replace an old one's in turn.
func (s *shardWriter) checkPublished(found folder, forced bool) error {
	m := s.manifest
	for _, path := range slices.Concat(found.manifests, found.tables) {
		switch owner := ownerOf(path); {
		case owner == "":
			return usage.Existsf("%s is no part of an export; move it away, or choose another folder", filepath.Join(s.dir, path))
		case m.hasShardCountOf(owner) || forced && s.replaces(path):
		case s.replaces(path):
			return usage.Existsf("%s already holds a dataset, in shards; give `force` to replace it", s.dir)
		default:
			return s.otherShardCount(filepath.Join(s.dir, path))
		}
	}
	// Each shard before this one was checked in the same way, so one will do.
	i := slices.IndexFunc(found.manifests, func(path string) bool { return !s.replaces(path) })
	if i < 0 || forced {
		return nil
	}
	path := filepath.Join(s.dir, found.manifests[i])
	other, err := readManifest(path)
	if err != nil {
		return nil // its own shard mends that
	}
	if err := s.checkSame(path, other); err != nil {
		return fmt.Errorf("%w, so it belongs to another export; choose another folder, or `force` every shard", err)
	}
	m.Version = other.Version
	return nil
}

func (m *Manifest) hasShardCountOf(shardName string) bool {
	_, count, _ := strings.Cut(m.shardName(), "-")
	return strings.HasSuffix(shardName, count)
}

func (s *shardWriter) otherShardCount(path string) error {
	return usage.Mismatchf("%s belongs to an export with another number of shards than %d; remove that dataset, or choose another folder", path, s.manifest.Shards)
}

// checkStaged is checkPublished for the other shards that are under way, or were left unfinished.
func (s *shardWriter) checkStaged(forced bool) error {
	for _, name := range output.Stages(s.dir) {
		path := filepath.Join(output.StagePath(s.dir, name), checkpointName)
		other, err := readManifest(path)
		if name == s.manifest.shardName() || err != nil {
			continue
		}
		mismatch := s.checkSame(path, other)
		if mismatch == nil {
			if !forced {
				s.manifest.Version = other.Version
			}
			continue
		}
		stage, err := output.Begin(s.dir, name, nil)
		if err != nil {
			return fmt.Errorf("%w, so another export is writing to %s; choose another folder", mismatch, s.dir)
		}
		isReplaced := len(other.Files) == 0 || forced && s.manifest.Shards == 1
		stage.Keep = !isReplaced
		stage.Close()
		if !isReplaced && (!forced || !s.manifest.hasShardCountOf(name)) {
			return fmt.Errorf("%w, so it belongs to another export, which is unfinished; choose another folder, or give `force`", mismatch)
		}
	}
	return nil
}
