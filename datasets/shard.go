package datasets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/patience-rl/patience/internal/usage"
)

// A shard is written in a hidden folder of its own, which also holds these.
const (
	checkpointName = "checkpoint.json"
	lockName       = "lock"
)

// shardWriter looks after one shard's files in a folder that others may share.
type shardWriter struct {
	dir string
	// manifest lists the parts that are closed.
	manifest *Manifest
	part     *partWriter
	held     *flock.Flock
}

func (s *shardWriter) staging() string {
	return filepath.Join(s.dir, ".unfinished-"+s.manifest.shardName())
}

// stagedPath has no .parquet ending, so that no glob finds unfinished rows.
func (s *shardWriter) stagedPath(path string) string {
	return filepath.Join(s.staging(), strings.TrimSuffix(strings.ReplaceAll(path, "/", "-"), ".parquet"))
}

// lock waits until no other process writes this shard, as one may when a
// scheduler retries a task that is still alive.
func (s *shardWriter) lock(ctx context.Context, note func(string)) error {
	if info, err := os.Stat(s.dir); s.dir == "" || err == nil && !info.IsDir() {
		return usage.Errorf("%q is not a folder", s.dir)
	}
	for attempt := 0; ; attempt++ {
		if err := os.MkdirAll(s.staging(), 0o777); err != nil {
			return fmt.Errorf("cannot write %s: %w", s.dir, err)
		}
		if s.tryLock() {
			return nil
		}
		if attempt == 1 {
			note("waiting for another export that is writing to " + s.staging())
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *shardWriter) tryLock() bool {
	s.held = flock.New(filepath.Join(s.staging(), lockName), flock.SetPermissions(0o666))
	locked, err := s.held.TryLock()
	if err != nil {
		// Some network file systems have no locks; that stops no export.
		return !errors.Is(err, os.ErrNotExist)
	}
	// The last holder may have removed the file that is now locked.
	held, heldErr := s.held.Stat()
	named, namedErr := os.Stat(s.held.Path())
	if locked && heldErr == nil && namedErr == nil && os.SameFile(held, named) {
		return true
	}
	_ = s.held.Unlock()
	return false
}

// unlock also removes the hidden folder, unless it has work to resume.
func (s *shardWriter) unlock() {
	if s.part != nil {
		s.part.discard()
	}
	var err error
	if !exists(filepath.Join(s.staging(), checkpointName)) {
		err = os.RemoveAll(s.staging())
	}
	if _ = s.held.Unlock(); err != nil {
		_ = os.RemoveAll(s.staging()) // Windows cannot remove an open file
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// clearStaging removes all that is staged but the parts in the manifest.
func (s *shardWriter) clearStaging() error {
	keep := map[string]bool{s.held.Path(): true, filepath.Join(s.staging(), checkpointName): len(s.manifest.Files) > 0}
	for _, file := range s.manifest.Files {
		keep[s.stagedPath(file.Path)] = true
	}
	entries, err := os.ReadDir(s.staging())
	for _, entry := range entries {
		if path := filepath.Join(s.staging(), entry.Name()); err == nil && !keep[path] {
			err = os.RemoveAll(path)
		}
	}
	return err
}

// publish swaps the staged files in. The old manifest goes first and the new
// one comes last, so a kill in between leaves a shard that counts as unfinished.
func (s *shardWriter) publish() error {
	m := s.manifest
	// All that needs disk space is done before anything is removed.
	checkpoint := filepath.Join(s.staging(), checkpointName)
	err := m.write(checkpoint)
	for _, table := range []string{stepsTable, episodesTable} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(s.dir, table), 0o777))
	}
	if err != nil {
		return err
	}
	old, err := listFolder(s.dir)
	if err != nil {
		return err
	}
	for _, path := range slices.Concat(old.manifests, old.tables) {
		if s.replaces(path) {
			if err := os.Remove(filepath.Join(s.dir, path)); err != nil {
				return err
			}
		}
	}
	for _, file := range m.Files {
		if err := os.Rename(s.stagedPath(file.Path), filepath.Join(s.dir, file.Path)); err != nil {
			return err
		}
	}
	return os.Rename(checkpoint, filepath.Join(s.dir, m.fileName()))
}

// replaces reports whether a path in the folder is this shard's own. A whole
// dataset owns the files of every shard.
func (s *shardWriter) replaces(path string) bool {
	owner := ownerOf(path)
	return owner == s.manifest.shardName() || owner != "" && s.manifest.Shards == 1
}
