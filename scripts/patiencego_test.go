//go:build torch

package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/internal/must"
)

func TestAUsersModuleBuildsAndTidies(t *testing.T) {
	module := t.TempDir()
	must.Get(0, os.CopyFS(module, os.DirFS("../examples/movenet")))
	must.Get(0, os.WriteFile(filepath.Join(module, "go.mod"), []byte("module mine\n\ngo 1.26.0\n"), 0o666))
	for _, line := range []string{"build .", "mod tidy", "build ."} {
		command := exec.Command(must.Get(filepath.Abs("patience-go")), strings.Fields(line)...)
		command.Dir = module
		if printed, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", line, err, printed)
		}
	}
	if listed := string(must.Get(os.ReadFile(filepath.Join(module, "go.mod")))); !strings.Contains(listed, "gotch") || strings.Contains(listed, "patience") {
		t.Errorf("want gotch and no line about Patience, got %s", listed)
	}
}
