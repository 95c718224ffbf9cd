// Package output is the one way in which results reach the disk. Start at [Begin].
//
// A result is written in a hidden folder beside its place, the stage, which is
// locked against a second writer. Publishing first notes which files are to
// move, and then moves them. A process that dies before that note leaves the
// old result; after it, whoever next opens the folder finishes the moves.
package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/patience-rl/patience/internal/usage"
)

const (
	stagePrefix = ".unfinished-"
	lockName    = "lock"
)

// ErrBusy is wrapped by the error for a result that another process is writing.
var ErrBusy = errors.New("is being written by another process")

func busy(path string) error {
	return usage.Existsf("%s %w; wait for that to end, or choose another place", path, ErrBusy)
}

// Stage is the hidden folder of one result.
type Stage struct {
	// Keep makes Close leave the staged files, for a later run to resume.
	Keep bool

	dir, path string
	lock      *flock.Flock
	created   []string // the folders that Begin made, the deepest first
	files     []*os.File
}

// Begin locks the stage of the result called name in dir, and makes dir if need
// be. What an earlier run staged is still there, until Clear. Defer Close.
// If the file system has no locks, Begin goes on, and tells note, which may be nil.
func Begin(dir, name string, note func(string)) (*Stage, error) {
	if info, err := os.Stat(dir); dir == "" || err == nil && !info.IsDir() {
		return nil, usage.Errorf("%q is not a folder", dir)
	}
	s := &Stage{dir: dir, path: StagePath(dir, name)}
	for missing := filepath.Clean(dir); !Exists(missing) && missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		s.created = append(s.created, missing)
	}
	if err := s.acquire(note); err != nil {
		return nil, err
	}
	if err := s.finishMoves(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// StagePath returns the folder in which the result called name is staged.
func StagePath(dir, name string) string { return filepath.Join(dir, stagePrefix+name) }

// Stages lists the names of the results that are staged in dir.
func Stages(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has none to find
	for _, entry := range entries {
		if name, found := strings.CutPrefix(entry.Name(), stagePrefix); found && entry.IsDir() {
			names = append(names, name)
		}
	}
	return names
}

// acquire makes the stage and locks it. The last holder removes the lock's file
// and the folders, perhaps just now, so an error that this can cause gets more tries.
func (s *Stage) acquire(note func(string)) error {
	const mostTries = 100
	locked, err := s.tryLock(note)
	for tries := 1; tries < mostTries && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist)); tries++ {
		locked, err = s.tryLock(note)
	}
	if err == nil && !locked {
		return busy(s.dir)
	}
	return failed(s.dir, err)
}

func (s *Stage) tryLock(note func(string)) (locked bool, err error) {
	if err := Do(func() error { return os.MkdirAll(s.path, 0o777) }); err != nil {
		return false, err
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	s.lock = flock.New(filepath.Join(s.path, lockName), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked, err = s.lock.TryLock()
	var cannotOpen *fs.PathError
	switch {
	case errors.As(err, &cannotOpen) && cannotOpen.Op == "open":
		return false, err
	case err != nil:
		if note != nil {
			note("cannot lock " + s.path + " (" + err.Error() + "), so make sure that nothing else writes this result")
		}
		return true, nil
	case locked && !s.holdsNamedFile():
		_ = s.lock.Unlock()
		return false, fs.ErrNotExist
	}
	return locked, nil
}

func (s *Stage) holdsNamedFile() bool {
	held, heldErr := s.lock.Stat()
	named, namedErr := os.Stat(s.lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// Path returns where a file is staged, given its path in the result with
// slashes. It has no .parquet ending, so that no glob finds unfinished rows.
func (s *Stage) Path(name string) string {
	name = strings.TrimSuffix(strings.ReplaceAll(name, "/", "-"), ".parquet")
	if name == lockName || name == movesName {
		name += ".file"
	}
	return filepath.Join(s.path, name)
}

// Clear removes all that is staged, but for the named files.
func (s *Stage) Clear(keep ...string) error {
	kept := []string{s.lock.Path()}
	for _, name := range keep {
		kept = append(kept, s.Path(name))
	}
	entries, err := os.ReadDir(s.path)
	for _, entry := range entries {
		if path := filepath.Join(s.path, entry.Name()); err == nil && !slices.Contains(kept, path) {
			err = Do(func() error { return os.RemoveAll(path) })
		}
	}
	return failed(s.dir, err)
}

// Close gives up the lock. It removes the stage, unless that is to be kept or
// has moves to finish, and any folder that Begin made for nothing.
func (s *Stage) Close() {
	for _, file := range s.files {
		_ = file.Close() // a finished one is closed already
	}
	if s.Keep || Exists(s.movesPath()) {
		_ = s.lock.Unlock()
		return
	}
	// The lock's file goes last, as another writer may begin as soon as it has.
	_ = s.Clear()
	remove := func(path string) error { return Do(func() error { return os.Remove(path) }) }
	err := remove(s.lock.Path())
	_ = s.lock.Unlock()
	if err != nil {
		_ = remove(s.lock.Path()) // Windows cannot remove an open file
	}
	for _, folder := range slices.Concat([]string{s.path}, s.created) {
		_ = remove(folder) // it stays if it is not empty
	}
}

// Exists reports whether anything has that path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
