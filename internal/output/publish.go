package output

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/patience-rl/patience/internal/usage"
)

const movesName = "publishing.json"

// moves is what publishing has to do. Doing it twice does no harm.
type moves struct {
	Add    []string `json:"add"`
	Remove []string `json:"remove"`
}

func (s *Stage) movesPath() string { return filepath.Join(s.path, movesName) }

// Publish puts staged files in their places, in the order given, and removes
// the old result's files that none of them replaces.
func (s *Stage) Publish(add []string, old ...string) error {
	m := moves{Add: add, Remove: slices.DeleteFunc(slices.Clone(old), func(name string) bool { return slices.Contains(add, name) })}
	// All that can be refused, or needs room on the disk, comes before the first move.
	for _, name := range add {
		path := filepath.Join(s.dir, name)
		if err := checkReplaceable(path); err != nil {
			return err
		}
		if err := Do(func() error { return os.MkdirAll(filepath.Dir(path), 0o777) }); err != nil {
			return failed(path, err)
		}
	}
	if len(m.Add) == 1 && len(m.Remove) == 0 {
		return s.move(m)
	}
	text, _ := json.Marshal(m) // strings always encode
	if err := replaceFile(s.movesPath(), s.dir, text); err != nil {
		return err
	}
	return s.finishMoves()
}

func checkReplaceable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return usage.Errorf("cannot write %s: it exists and is not a plain file", path)
	}
	return nil
}

// finishMoves does the moves that are noted in the stage, if any are.
func (s *Stage) finishMoves() error {
	text, err := os.ReadFile(s.movesPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var m moves
	if json.Unmarshal(text, &m) != nil {
		return usage.Damagedf("%s is damaged; remove %s", s.movesPath(), s.path)
	}
	if err := s.move(m); err != nil {
		return err
	}
	return failed(s.dir, Do(func() error { return os.Remove(s.movesPath()) }))
}

func (s *Stage) move(m moves) error {
	// A folder may come from anyone, so its moves may not reach outside it.
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return failed(s.dir, err)
	}
	defer func() { _ = root.Close() }()
	for _, name := range m.Add {
		staged := filepath.Join(filepath.Base(s.path), filepath.Base(s.Path(name)))
		if !Exists(s.Path(name)) {
			continue // moved before the process died
		}
		if err := Do(func() error { return root.Rename(staged, name) }); err != nil {
			return failed(filepath.Join(s.dir, name), err)
		}
	}
	for _, name := range m.Remove {
		if err := Do(func() error { return root.Remove(name) }); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return failed(filepath.Join(s.dir, name), err)
		}
	}
	return nil
}

// Settle finishes any publishing in dir that was cut short, or waits for one
// that is under way. Whoever reads a result of several files calls it first.
func Settle(dir string) error {
	const patience, pause = 500, 10 * time.Millisecond
	for _, name := range Stages(dir) {
		for tries := 0; Exists(filepath.Join(StagePath(dir, name), movesName)); tries++ {
			stage, err := Begin(dir, name, nil)
			switch {
			case err == nil:
				stage.Close()
			case errors.Is(err, ErrBusy) && tries < patience:
				time.Sleep(pause)
			default:
				return err
			}
		}
	}
	return nil
}
