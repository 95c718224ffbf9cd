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

// all lists the manifests, and then the tables' files.
func (f folder) all() []string { return slices.Concat(f.manifests, f.tables) }

var shardName = regexp.MustCompile(`^\d{5}-of-\d{5}$`)

func (m *Manifest) hasShardCountOf(shardName string) bool {
	_, count, _ := strings.Cut(m.shardName(), "-")
	return strings.HasSuffix(shardName, count)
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
