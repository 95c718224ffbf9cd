package datasets

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/output"
)

// A shard is written in a stage of its own, which also holds these.
const (
	// checkpointName is the manifest of the parts that are closed.
	checkpointName = "checkpoint.json"
	// forcedName marks an export that is to replace what is in the folder, even once it is resumed.
	forcedName = "forced"
)

// shardWriter looks after one shard's files in a folder that others may share.
type shardWriter struct {
	dir    string
	config *Config
	// manifest lists the parts that are closed.
	manifest *Manifest
	part     *partWriter
	stage    *output.Stage
	comparer identity.Comparer
}

// waitForStage waits until no other process holds a stage, as one may when a
// scheduler retries a task that is still alive.
func waitForStage(ctx context.Context, dir, name string, note func(string)) (*output.Stage, error) {
	const pause, quietTries = 20 * time.Millisecond, 10
	for tries := 0; ; tries++ {
		stage, err := output.Begin(dir, name, note)
		if !errors.Is(err, output.ErrBusy) {
			return stage, err
		}
		if tries == quietTries {
			note("waiting for another export that is writing to " + output.StagePath(dir, name))
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// close gives up the stage, which stays if it has work to resume.
func (s *shardWriter) close() {
	if s.part != nil {
		s.part.abandon()
	}
	s.stage.Close()
}

// saveCheckpoint notes the closed parts, and so which export the stage belongs to.
func (s *shardWriter) saveCheckpoint() error {
	err := s.stage.WriteFile(checkpointName, s.manifest.encode())
	s.stage.Keep = s.stage.Keep || err == nil && len(s.manifest.Files) > 0
	return err
}

// publish swaps the staged files in for the shard's old ones.
func (s *shardWriter) publish() error {
	m := s.manifest
	if err := s.stage.WriteFile(m.fileName(), m.published().encode()); err != nil {
		return err
	}
	found, err := listFolder(s.dir)
	if err != nil {
		return err
	}
	old := slices.DeleteFunc(slices.Concat(found.manifests, found.tables), func(path string) bool { return !s.replaces(path) })
	if hasOwnCard(s.dir) {
		old = append(old, cardName)
	}
	var staged []string
	for _, file := range m.Files {
		staged = append(staged, file.Path)
	}
	// The checkpoint goes with the old files, so that a finished shard is never taken for an unfinished one.
	old = append(old, output.StagePath("", m.shardName())+"/"+checkpointName)
	if err := s.stage.Publish(append(staged, m.fileName()), old...); err != nil {
		return err
	}
	s.stage.Keep = false
	return nil
}

// replaces reports whether a path in the folder is this shard's own. A whole
// dataset owns the files of every shard.
func (s *shardWriter) replaces(path string) bool {
	owner := ownerOf(path)
	return owner == s.manifest.shardName() || owner != "" && s.manifest.Shards == 1
}
