package output

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/internal/folders"
	"github.com/patience-rl/patience/internal/usage"
)

// CheckApart refuses an output that is also an input or another output. Both
// are lists of paths by the setting that names them, or by "" for an argument.
// An empty path is not in use.
func CheckApart(outputs, inputs map[string][]string) error {
	written, read := listUses(outputs), listUses(inputs)
	for i, out := range written {
		for _, other := range slices.Concat(written[i+1:], read) {
			if overlap(out.path, other.path) {
				return usage.Errorf("%s and %s name the same file, %s; give each its own", out.setting, other.setting, other.path)
			}
		}
	}
	return nil
}

type use struct{ setting, path string }

func listUses(paths map[string][]string) (uses []use) {
	for _, setting := range slices.Sorted(maps.Keys(paths)) {
		name := "`" + setting + "`"
		if setting == "" {
			name = "an input"
		}
		for _, path := range paths[setting] {
			if path != "" {
				uses = append(uses, use{name, path})
			}
		}
	}
	return uses
}

// overlap also holds if one path lies inside the other, which does not exist yet.
func overlap(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, b = folders.RealPath(a), folders.RealPath(b)
	return isWithin(a, b) && errB != nil || isWithin(b, a) && errA != nil
}

func isWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
