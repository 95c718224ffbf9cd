package datasets

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/table"
	"github.com/patience-rl/patience/internal/usage"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantBadInput demands an error for exit status 2 that holds the words.
func wantBadInput(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || !usage.Is(err) {
		t.Errorf("got %v, want bad input with %q", err, words)
	}
}

// valuing plays at random, and gives values in about half of its steps.
var valuing = agents.Player{Name: "valuing", Digest: "valuing", New: func() agents.Agent { return agents.Func(value) }}

func value(view env.View, rng *env.Rand, d *agents.Decision) error {
	for range len(d.Legal) * rng.IntN(2) {
		d.Values = append(d.Values, float32(rng.IntN(8))/8)
	}
	return agents.Random().New().Act(view, rng, d)
}

func configOf(game string, episodes int) Config {
	return Config{Game: must.Get(games.Parse(game)), Player: valuing, Deals: env.Train.Deals(100, episodes), Seed: 7}
}

func exported(t *testing.T, config Config) string {
	t.Helper()
	dir := t.TempDir()
	_, err := Export(t.Context(), dir, config)
	check(t, err)
	return dir
}

// smallFiles makes a few episodes fill many row groups and files.
func smallFiles(t *testing.T) {
	steps, blocks := mostBlockSteps, partBlocks
	mostBlockSteps, partBlocks = 300, 3
	t.Cleanup(func() { mostBlockSteps, partBlocks = steps, blocks })
}

func verified(t *testing.T, dir string) error {
	d, err := Open(dir)
	if err != nil {
		return err
	}
	game, err := games.FromID(d.Game)
	if err != nil {
		return err
	}
	return d.Verify(t.Context(), game, VerifyOptions{})
}

// rowsOf prints every row of both tables.
func rowsOf(t *testing.T, d *Dataset) (rows []string) {
	t.Helper()
	for step, err := range d.Steps() {
		check(t, err)
		rows = append(rows, printStep(step))
	}
	for episode, err := range d.Episodes() {
		check(t, err)
		rows = append(rows, printEpisode(*episode))
	}
	return rows
}

func printEpisode(episode Episode) string {
	blocker := string(must.Get(json.Marshal(episode.Blocker)))
	episode.Blocker = nil
	return fmt.Sprint(episode) + blocker
}

func printStep(step *Step) string {
	s := *step
	s.Observation, s.WinnableAfter = nil, nil // the first is quicker as text, and the second has its own tests
	return fmt.Sprint(s) + string(step.Observation)
}

// filesOf returns the contents of every file under dir, hidden ones too.
func filesOf(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must.Get(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return files
}

const onlyManifest = "manifest-00000-of-00001.json"

func editManifest(t *testing.T, dir string, edit func(*Manifest)) {
	path := filepath.Join(dir, onlyManifest)
	m := must.Get(readManifest(path))
	edit(m)
	check(t, os.WriteFile(path, must.Get(json.Marshal(m)), 0o666))
}

// replaceFile overwrites the i-th file, and mends its checksum.
func replaceFile(t *testing.T, dir string, i int, data []byte) {
	editManifest(t, dir, func(m *Manifest) {
		sum := sha256.Sum256(data)
		m.Files[i].Bytes, m.Files[i].SHA256 = int64(len(data)), hex.EncodeToString(sum[:])
		check(t, os.WriteFile(filepath.Join(dir, m.Files[i].Path), data, 0o666))
	})
}

// rewrite changes one row of the i-th file, and mends its checksum.
func rewrite[T any](t *testing.T, dir string, i int, row int64, edit func(*T), without ...string) {
	d := must.Get(Open(dir))
	file := d.Manifests[0].Files[i]
	data := must.Get(os.ReadFile(filepath.Join(dir, file.Path)))
	reader := must.Get(table.NewReader[T](must.Get(table.Open(bytes.NewReader(data), file.Bytes)), 0, without...))
	var edited bytes.Buffer
	output := table.NewWriter[T](&edited, d.metadata(), without...)
	for r := range file.Rows {
		if check(t, reader.Next()); r == row {
			edit(&reader.Row)
		}
		*output.Add(), reader.Row = reader.Row, *new(T)
	}
	check(t, output.Close())
	replaceFile(t, dir, i, edited.Bytes())
}

func rewriteStep(t *testing.T, dir string, row int64, edit func(*Step)) {
	rewrite(t, dir, 0, row, func(r *stepRow) {
		r.unpack()
		edit(&r.Step)
		r.pack()
	}, must.Get(Open(dir)).absentFields()...)
}

func copyOf(t *testing.T, dir string) string {
	copied := filepath.Join(t.TempDir(), "copy")
	check(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}
