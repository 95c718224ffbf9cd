package report

import (
	"cmp"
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

// Source is a folder that holds a result.
type Source struct {
	dir  string
	kind *kind
}

type kind struct {
	noun  string
	is    func(dir string) bool
	files []string
	add   func(p *page, ctx context.Context, dirs []string) error
}

// kinds are in the order in which a page takes them.
var kinds = []*kind{
	{"training run", runs.Is, []string{runs.RecordFile, runs.MetricsFile, runs.EventsFile, "*.safetensors"}, (*page).addRuns},
	{"evaluation", eval.IsSaved, []string{eval.SavedFile, eval.GamesFile}, oneByOne((*page).addEvaluation)},
	{"dataset", datasets.IsDataset, []string{"manifest*.json", "*/*.parquet"}, oneByOne((*page).addDataset)},
}

func oneByOne(add func(*page, context.Context, string) error) func(*page, context.Context, []string) error {
	return func(p *page, ctx context.Context, dirs []string) (err error) {
		for i := 0; i < len(dirs) && err == nil; i++ {
			err = cmp.Or(add(p, ctx, dirs[i]), ctx.Err())
		}
		return err
	}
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
	for _, dir := range dirs {
		for _, kind := range kinds {
			if kind.is(dir) {
				sources = append(sources, Source{dir, kind})
			}
		}
	}
	return sources, err
}

func (k *kind) among(sources []Source) (dirs []string) {
	for _, source := range sources {
		if source.kind == k {
			dirs = append(dirs, source.dir)
		}
	}
	return dirs
}

// Describe counts the sources of each kind, as in "1 training run, 2 datasets".
func Describe(sources []Source) string {
	var parts []string
	for _, kind := range kinds {
		if n := len(kind.among(sources)); n > 0 {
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
