package limits

import (
	"os"

	"github.com/patience-rl/patience/internal/usage"
)

// ReadFile returns the contents of a plain file. One of more than limit bytes is refused unread.
func ReadFile(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, usage.Errorf("%w", err)
	case !info.Mode().IsRegular():
		return nil, usage.Errorf("%s is not a plain file", path)
	case info.Size() > limit:
		return nil, usage.Errorf("%s has %d bytes, and the limit is %d MiB", path, info.Size(), limit>>20)
	}
	return os.ReadFile(path)
}
