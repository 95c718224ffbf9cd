package report

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/internal/folders"
	"github.com/patience-rl/patience/train/runs"
)

// Source is a folder that holds a result. A page shows its name, and never its dir.
type Source struct {
	dir, name string
	kind      *kind
}

type kind struct {
	noun  string
	is    func(dir string) bool
	files []string
	add   func(*page, context.Context, Source) error
}

// kinds are in the order in which a page takes them.
var kinds = []*kind{
	{"training run", runs.Is, []string{runs.RecordFile, runs.MetricsFile, runs.EventsFile, runs.ValidationFile, "*.safetensors"}, (*page).addRun},
	{"evaluation", eval.IsSaved, []string{eval.SavedFile, eval.GamesFile}, (*page).addEvaluation},
	{"dataset", datasets.IsDataset, []string{"manifest*.json", "*/*.parquet"}, (*page).addDataset},
}

// Find returns the results in the folders and below them, each once. A folder
// without any is an error.
func Find(ctx context.Context, roots []string) (sources []Source, _ error) {
	dirs, err := folders.Search{
		Holds: func(dir string) bool { return slices.ContainsFunc(kinds, func(k *kind) bool { return k.is(dir) }) },
		Noun:  "training run, saved evaluation or finished dataset",
		Want:  "a folder from train, eval --out or export, or one that holds such folders",
		Most:  200,
	}.Find(ctx, roots)
	for _, kind := range kinds {
		for _, dir := range dirs {
			if kind.is(dir) {
				sources = append(sources, Source{dir, nameAmong(dirs, dir), kind})
			}
		}
	}
	return sources, err
}

// nameAmong calls a folder by as little of the end of its path as sets it apart.
func nameAmong(dirs []string, dir string) string {
	for kept := 1; ; kept++ {
		name := endOf(dir, kept)
		isShared := slices.ContainsFunc(dirs, func(other string) bool { return other != dir && endOf(other, kept) == name })
		if !isShared || name == endOf(dir, kept+1) {
			return label(name)
		}
	}
}

func endOf(dir string, kept int) string {
	dir, _ = filepath.Abs(dir)
	home, _ := os.UserHomeDir()
	if below, err := filepath.Rel(home, dir); err == nil && filepath.IsLocal(below) {
		dir = filepath.Join("~", below)
	}
	parts := strings.Split(filepath.ToSlash(dir), "/")
	return strings.Join(parts[max(len(parts)-kept, 0):], "/")
}

// Describe counts the sources of each kind, as in "1 training run, 2 datasets".
func Describe(sources []Source) string {
	var parts []string
	for _, kind := range kinds {
		if n := len(slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.kind != kind })); n > 0 {
			parts = append(parts, match.Count(n, kind.noun))
		}
	}
	return strings.Join(parts, ", ")
}

// Files lists the sources' own files, which a page must not replace.
func Files(sources []Source) (paths []string) {
	for _, source := range sources {
		for _, pattern := range source.kind.files {
			names, _ := fs.Glob(os.DirFS(source.dir), pattern) // the patterns are sound
			for _, name := range names {
				paths = append(paths, filepath.Join(source.dir, name))
			}
		}
	}
	return paths
}
