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
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// The limits of a search for results.
const (
	maxSources = 200
	maxDepth   = 4
)

// Source is a folder that holds a result.
type Source struct {
	dir  string
	kind *kind
}

type kind struct {
	noun string
	is   func(dir string) bool
	add  func(p *page, ctx context.Context, dir string) error
}

// kinds are in the order in which a page takes them.
var kinds = []*kind{
	{"training run", runs.Is, (*page).addRun},
	{"evaluation", isEvaluation, (*page).addEvaluation},
	{"dataset", datasets.IsDataset, (*page).addDataset},
}

func isEvaluation(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, eval.SavedFile))
	return err == nil
}

// Find returns the results in the folders and below them, each once. A folder
// without any is an error.
func Find(ctx context.Context, dirs []string) ([]Source, error) {
	var sources []Source
	seen := map[Source]bool{}
	for _, dir := range dirs {
		found, err := search(ctx, filepath.Clean(dir))
		if err != nil {
			return nil, err
		}
		for _, source := range found {
			if key := (Source{realPath(source.dir), source.kind}); !seen[key] {
				seen[key], sources = true, append(sources, source)
			}
		}
		if len(sources) > maxSources {
			return nil, usage.Errorf("%s brings the results to more than %d; name fewer folders", dir, maxSources)
		}
	}
	slices.SortStableFunc(sources, func(a, b Source) int { return slices.Index(kinds, a.kind) - slices.Index(kinds, b.kind) })
	return sources, nil
}

func realPath(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

func search(ctx context.Context, root string) (found []Source, err error) {
	const want = "want a folder from train, eval --out or export, or one that holds such folders"
	if info, err := os.Stat(root); err != nil {
		return nil, usage.Errorf("%w; %s", err, want)
	} else if !info.IsDir() {
		return nil, usage.Errorf("%s is a file; %s", root, want)
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		dir := filepath.Join(root, path)
		switch {
		case err != nil:
			return usage.Errorf("cannot read %s: %w", dir, err)
		case len(found) > maxSources:
			return fs.SkipAll
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || strings.Count(path, "/") >= maxDepth):
			return fs.SkipDir
		case entry.Type().IsRegular():
			return nil
		}
		for _, kind := range kinds {
			if kind.is(dir) {
				found = append(found, Source{dir, kind})
			}
		}
		return ctx.Err()
	})
	if err == nil && len(found) == 0 {
		err = usage.Errorf("%s holds no training run, saved evaluation or finished dataset; %s", root, want)
	}
	return found, err
}

// Describe counts the sources of each kind, as in "1 training run, 2 datasets".
func Describe(sources []Source) string {
	var parts []string
	for _, kind := range kinds {
		others := slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.kind == kind })
		if n := len(sources) - len(others); n > 0 {
			parts = append(parts, match.Count(n, kind.noun))
		}
	}
	return strings.Join(parts, ", ")
}
