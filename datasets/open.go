package datasets

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Dataset is a run of consecutive episodes in a finished dataset. It holds no
// file open, and is safe for concurrent use.
type Dataset struct {
	Header
	// Manifests are those of the opened shards, in order.
	Manifests []*Manifest

	dir   string
	parts []part
	// The episodes are those numbered from first up to end.
	first, end int64
}

// part is a steps file and the episodes file of the same games.
type part struct {
	steps, episodes *storedFile
	first           int64 // episode
}

// IsDataset reports whether dir has a manifest.
func IsDataset(dir string) bool {
	_ = output.Settle(dir) // Open reports an error
	f, err := listFolder(dir)
	return err == nil && len(f.manifests) > 0
}

// Open reads the manifests in dir. It is an error if a shard is missing or
// doubled, or if the tables hold a file that no manifest lists.
func Open(dir string) (*Dataset, error) {
	if err := output.Settle(dir); err != nil {
		return nil, err
	}
	f, err := listFolder(dir)
	if err != nil {
		return nil, err
	}
	if len(f.manifests) == 0 {
		return nil, usage.Errorf("%s has no manifest, so it is no dataset or an unfinished one; resuming its export finishes it", dir)
	}
	d, err := openManifests(dir, f.manifests)
	if err != nil {
		return nil, err
	}
	listed := map[string]bool{}
	for shard := range d.Shards {
		if shard == len(d.Manifests) || d.Manifests[shard].Shard != shard {
			return nil, usage.Damagedf("%s has %d of its %d shards; the first one missing is %d/%d: export it", dir, len(d.Manifests), d.Shards, shard, d.Shards)
		}
		for _, file := range d.Manifests[shard].Files {
			listed[file.Path] = true
		}
	}
	if i := slices.IndexFunc(f.tables, func(path string) bool { return !listed[path] }); i >= 0 {
		return nil, usage.Damagedf("%s is in no manifest, so queries would count stray or doubled rows; remove it", filepath.Join(dir, f.tables[i]))
	}
	return d, nil
}

// OpenAll opens the datasets of a mixture, which must all be of one game.
func OpenAll(dirs ...string) (all []*Dataset, err error) {
	for _, dir := range dirs {
		d, err := Open(dir)
		if err != nil {
			return nil, err
		}
		all = append(all, d)
		if first := all[0]; d.Game != first.Game {
			return nil, usage.Mismatchf("%s holds games of %.200s, but %s of %.200s; a mixture needs one game and one encoding", first.dir, first.GameName, dir, d.GameName)
		}
	}
	return all, nil
}

// Digest tells the dataset from any other by its agent and its games, however
// those are cut into files and shards.
func (d *Dataset) Digest() (string, error) {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, d.Game, d.Seed, d.AgentDigest) // a hash never fails
	for episode, err := range d.Episodes() {
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintln(hash, episode.Number, episode.Deal, episode.Steps)
		hash.Write(episode.FinalObservation)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// OpenShard opens one shard of a dataset, whatever the state of the others.
func OpenShard(dir string, shard, shards int) (*Dataset, error) {
	if err := output.Settle(dir); err != nil {
		return nil, err
	}
	wanted := Manifest{Shard: shard, Header: Header{Shards: shards}}
	return openManifests(dir, []string{wanted.fileName()})
}

func openManifests(dir string, names []string) (*Dataset, error) {
	var manifests []*Manifest
	for _, name := range names {
		path := filepath.Join(dir, name)
		m, err := readManifest(path)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, m)
		first := manifests[0]
		switch mismatch := m.checkSibling(path, &first.Header); {
		case name != m.fileName():
			return nil, usage.Damagedf("%s doubles shard %d/%d, whose manifest is %s; remove or rename it", path, m.Shard, m.Shards, m.fileName())
		case m.Shards != first.Shards:
			return nil, usage.Mismatchf("%s holds shards of %d and of %d, which double its episodes; keep one set", dir, first.Shards, m.Shards)
		case mismatch != nil:
			return nil, fmt.Errorf("%w, so it and %s are from different exports", mismatch, filepath.Join(dir, names[0]))
		case m.Episodes != m.deals().Len():
			return nil, damaged(path, "it has %d episodes, want %d", m.Episodes, m.deals().Len())
		}
	}
	return newDataset(dir, inFolder(dir), manifests...), nil
}

func (h *Header) checkSibling(path string, first *Header) error {
	if h.Version != first.Version {
		return usage.Mismatchf("%s has format version %d, not %d (`force` on the older shards upgrades them)", path, h.Version, first.Version)
	}
	if h.Shards == 1 {
		return nil // it is the first, and its agent may play by chance
	}
	return result.CheckSibling(path, h.identity(), first.identity())
}

// newDataset joins consecutive shards, of which the last may be unfinished. Locate says where their files are.
func newDataset(dir string, locate func(path string) string, manifests ...*Manifest) *Dataset {
	first := manifests[0].deals().Number(0)
	d := &Dataset{Header: manifests[0].Header, Manifests: manifests, dir: dir, first: first, end: first}
	for _, m := range manifests {
		stored := func(file File) *storedFile { return newStoredFile(file, locate(file.Path), &m.Header) }
		for pair := range slices.Chunk(m.Files, 2) {
			d.parts = append(d.parts, part{stored(pair[0]), stored(pair[1]), d.end})
			d.end += pair[1].Rows
		}
	}
	return d
}

func inFolder(dir string) func(path string) string {
	return func(path string) string { return filepath.Join(dir, path) }
}

// Len returns the number of episodes.
func (d *Dataset) Len() int { return int(d.end - d.first) }

// Number returns the episode number of the i-th episode.
func (d *Dataset) Number(i int) int64 { return d.first + int64(i) }

// Slice returns the episodes from the low-th up to the high-th, or those of
// them that exist. Reading a slice skips the row groups outside it.
func (d *Dataset) Slice(low, high int) *Dataset {
	slice := *d
	low = min(max(low, 0), d.Len())
	slice.first, slice.end = d.Number(low), d.Number(min(max(high, low), d.Len()))
	return &slice
}

// Totals adds up the opened shards, whatever the slice.
func (d *Dataset) Totals() Totals { return totalsOf(d.Manifests...) }

// Totals counts what the shard holds.
func (m *Manifest) Totals() Totals { return totalsOf(m) }

// Totals counts what some shards hold.
type Totals struct {
	Episodes int   `json:"episodes"`
	Steps    int64 `json:"steps"`
	Wins     int   `json:"wins"`
	Files    int   `json:"files"`
	Bytes    int64 `json:"bytes"`
	// BadReplies counts those of an agent that played by text.
	BadReplies int `json:"bad_replies"`
	// CutOffReplies counts those of them that were stopped at a token limit.
	CutOffReplies int `json:"cut_off_replies"`
}

func totalsOf(manifests ...*Manifest) (t Totals) {
	for _, m := range manifests {
		t.Episodes += m.Episodes
		t.Steps += m.Steps
		t.Wins += m.Wins
		t.BadReplies += m.BadReplies
		t.CutOffReplies += m.CutOffReplies
		t.Files += len(m.Files)
		for _, file := range m.Files {
			t.Bytes += file.Bytes
		}
	}
	return t
}
