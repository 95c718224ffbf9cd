// Package folders looks for results in and below the folders that a user names.
package folders

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// maxDepth is how many levels below a named folder are searched.
const maxDepth = 4

// Search says what to look for.
type Search struct {
	Holds func(dir string) bool
	// Noun names a result, and Want what to give in place of a folder without one.
	Noun, Want string
	Most       int
}

// Find returns each folder that holds a result, once. It follows links, and passes
// over hidden folders. A named folder with no result below it is an error.
func (s Search) Find(ctx context.Context, roots []string) (found []string, _ error) {
	listed := map[string]bool{}
	for _, root := range roots {
		if info, err := os.Stat(root); err != nil {
			return nil, usage.Errorf("%w; want %s", err, s.Want)
		} else if !info.IsDir() {
			return nil, usage.Errorf("%s is a file; want %s", root, s.Want)
		}
		below, err := s.below(ctx, filepath.Clean(root))
		if err != nil {
			return nil, err
		}
		if len(below) == 0 {
			return nil, usage.Errorf("%s holds no %s; want %s", root, s.Noun, s.Want)
		}
		for _, dir := range below {
			if !listed[RealPath(dir)] {
				listed[RealPath(dir)] = true
				found = append(found, dir)
			}
		}
		if len(found) > s.Most {
			return nil, usage.Errorf("%s brings the results to more than %d; name fewer folders", root, s.Most)
		}
	}
	return found, nil
}

// below searches level by level, so that a folder which links also lead to goes by its shortest path.
func (s Search) below(ctx context.Context, root string) (found []string, _ error) {
	type folder struct {
		path  string
		depth int
	}
	queue, isQueued := []folder{{root, 0}}, map[string]bool{RealPath(root): true}
	for ; len(queue) > 0 && len(found) <= s.Most && ctx.Err() == nil; queue = queue[1:] {
		dir, depth := queue[0].path, queue[0].depth
		if s.Holds(dir) {
			found = append(found, dir)
		}
		if depth == maxDepth {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, usage.Errorf("cannot read %s: %w", dir, err)
		}
		for _, entry := range entries {
			child := filepath.Join(dir, entry.Name())
			if entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") || !isFolder(child) {
				continue
			}
			if real := RealPath(child); !isQueued[real] {
				isQueued[real] = true
				queue = append(queue, folder{child, depth + 1})
			}
		}
	}
	return found, context.Cause(ctx)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// RealPath makes a path absolute, and follows the links in the part of it that exists.
func RealPath(path string) string {
	path, _ = filepath.Abs(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}
