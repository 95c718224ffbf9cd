package output

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// MkdirAll gives the first error when another writer removes the stage under
// it, and the second when that writer removes a folder above the stage.
func TestBeginOutlastsAWriterThatIsTidyingUp(t *testing.T) {
	t.Cleanup(func() { Intercept = nil })
	for _, cause := range []error{fs.ErrExist, fs.ErrNotExist} {
		Intercept = func(func() error) error {
			Intercept = nil
			return &fs.PathError{Op: "mkdir", Err: cause}
		}
		stage, err := Begin(t.TempDir(), "result", nil)
		if err != nil {
			t.Fatalf("after %q: %v", cause, err)
		}
		stage.Close()
	}
}

func TestBeginRefusesALinkToNowhere(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	if err := os.Symlink(filepath.Join(dir, "gone"), link); err != nil {
		t.Skip(err)
	}
	if _, err := Begin(link, "result", nil); err == nil {
		t.Error("got a stage, want an error")
	}
}
