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

func TestALibtorchThatDoesNotCompileNamesTheTestedRange(t *testing.T) {
	gotch := t.TempDir()
	must.Get(0, os.WriteFile(filepath.Join(gotch, "torch_api.cpp"), []byte(`#include "torch_api_generated.cpp.h"`), 0o666))
	must.Get(0, os.WriteFile(filepath.Join(gotch, "torch_api_generated.cpp.h"), []byte("int x = removed();"), 0o666))
	compile := exec.Command(must.Get(filepath.Abs("gotch-cxx.sh")), "-c", "torch_api.cpp")
	compile.Dir = gotch
	if printed, err := compile.CombinedOutput(); err == nil || !strings.Contains(string(printed), "tested from libtorch 2.1 to") {
		t.Errorf("got %v: %s", err, printed)
	}
}

// pip's PyTorch loads the system's libstdc++ first, and a process can have only one.
func TestOnnxruntimeLoadsBesideTheSystemsLibstdcxx(t *testing.T) {
	load := exec.Command("sh", "-ec", `LD_PRELOAD="$(c++ -print-file-name=libstdc++.so.6) $(./onnxruntime.sh)/lib/libonnxruntime.so.1" env true`)
	if printed, err := load.CombinedOutput(); err != nil || strings.Contains(string(printed), "preloaded") {
		t.Errorf("got %v: %s", err, printed)
	}
}
