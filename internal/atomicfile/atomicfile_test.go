package atomicfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patience-rl/patience/internal/atomicfile"
)

func TestAFileChangesOnlyWhenCommitted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	if err := atomicfile.WriteFile(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"old", "new"} {
		file, err := atomicfile.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = file.Write([]byte("new")); want == "new" {
			err = file.Commit()
		}
		file.Discard()
		got, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(filepath.Dir(path))
		if err != nil || string(got) != want || len(entries) != 1 {
			t.Errorf("got %q among %d files, error %v; want %q alone", got, len(entries), err, want)
		}
	}
}
