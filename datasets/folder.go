package datasets

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// folder lists a dataset's files, by their relative paths with slashes.
type folder struct {
	manifests []string
	// tables holds all that steps/*.parquet and episodes/*.parquet match.
	tables []string
}

func listFolder(dir string) (folder, error) {
	var f folder
	for _, sub := range []string{"", stepsTable, episodesTable} {
		entries, err := os.ReadDir(filepath.Join(dir, sub))
		if err != nil && (sub == "" || !errors.Is(err, os.ErrNotExist)) {
			return f, usage.Errorf("%w; want a dataset's folder", err)
		}
		for _, entry := range entries {
			if name := entry.Name(); sub == "" && isManifestName(name) {
				f.manifests = append(f.manifests, name)
			} else if sub != "" && strings.HasSuffix(name, ".parquet") {
				f.tables = append(f.tables, sub+"/"+name)
			}
		}
	}
	return f, nil
}

var ownedPath = regexp.MustCompile(`^(?:manifest-(\d{5}-of-\d{5})\.json|\w+/part-(\d{5}-of-\d{5})-\d+\.parquet)$`)

// ownerOf returns the name of the shard that wrote a path, or "" if none did.
func ownerOf(path string) string {
	match := ownedPath.FindStringSubmatch(path)
	if match == nil {
		return ""
	}
	return match[1] + match[2]
}

// prepare decides what becomes of the work that is in the folder. It returns
// the shard's manifest if nothing is left to do.
func (s *shardWriter) prepare(config *Config) (*Manifest, error) {
	f, err := listFolder(s.dir)
	if err == nil {
		err = s.checkNeighbours(f, config.Force)
	}
	if err != nil {
		return nil, err
	}
	checkpoint, published := filepath.Join(s.staging(), checkpointName), filepath.Join(s.dir, s.manifest.fileName())
	switch {
	case config.Force:
	case !config.Resume && exists(checkpoint):
		return nil, usage.Errorf("%s %w that is unfinished", s.dir, ErrExists)
	case !config.Resume && slices.ContainsFunc(slices.Concat(f.manifests, f.tables), s.replaces):
		return nil, usage.Errorf("%s %w", s.dir, ErrExists)
	case exists(checkpoint):
		earlier, err := s.readEarlier(checkpoint, s.stagedPath, config.Note)
		if err != nil {
			return nil, err
		}
		if earlier != nil {
			s.manifest = earlier
		}
	case exists(published):
		earlier, err := s.readEarlier(published, func(path string) string { return filepath.Join(s.dir, path) }, config.Note)
		if err != nil || earlier != nil {
			return earlier, err
		}
	}
	return nil, s.clearStaging()
}

// checkNeighbours refuses a folder whose other files would mix their rows with
// this shard's. Force lets the shards of a new export replace an old one's in turn.
func (s *shardWriter) checkNeighbours(f folder, force bool) error {
	m := s.manifest
	_, count, _ := strings.Cut(m.shardName(), "-")
	for _, path := range slices.Concat(f.manifests, f.tables) {
		switch owner := ownerOf(path); {
		case owner == "":
			return usage.Errorf("%s is no part of an export; move it away, or choose another folder", filepath.Join(s.dir, path))
		case strings.HasSuffix(owner, count) || force && s.replaces(path):
		case s.replaces(path):
			return usage.Errorf("%s %w, in shards", s.dir, ErrExists)
		default:
			return usage.Errorf("%s belongs to an export with another number of shards than %d; remove that dataset, or choose another folder", filepath.Join(s.dir, path), m.Shards)
		}
	}
	// Each shard before this one was checked in the same way, so one will do.
	i := slices.IndexFunc(f.manifests, func(path string) bool { return !s.replaces(path) })
	if i < 0 || force {
		return nil
	}
	path := filepath.Join(s.dir, f.manifests[i])
	if other, err := readManifest(path); err == nil && m.differenceOf(&other.Header) != "" {
		return usage.Errorf("%s belongs to another export, with %s; choose another folder, or force every shard", path, m.differenceOf(&other.Header))
	}
	return nil
}

// readEarlier returns the manifest of an earlier run of the same export, or
// nil if a file that it lists is no longer sound.
func (s *shardWriter) readEarlier(path string, locate func(string) string, note func(string)) (*Manifest, error) {
	earlier, err := readManifest(path)
	if err != nil {
		return nil, err
	}
	if difference := s.manifest.differenceOf(&earlier.Header); difference != "" {
		return nil, usage.Errorf("cannot resume: %s is from an export with %s", path, difference)
	}
	for _, file := range earlier.Files {
		if file.checkSum(locate(file.Path)) != nil {
			note(locate(file.Path) + " is missing or damaged, so the shard starts afresh")
			return nil, nil
		}
	}
	return earlier, nil
}
