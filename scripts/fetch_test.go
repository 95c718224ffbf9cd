//go:build linux && amd64

// Package scripts_test runs the set-up scripts on stand-ins for what they download.
package scripts_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/internal/must"
)

// toolsWithoutConda returns a PATH that has only what the archive branch needs.
func toolsWithoutConda(t *testing.T) string {
	dir := t.TempDir()
	for _, tool := range strings.Fields("curl unzip tar gzip sha256sum basename dirname cut grep mkdir mv rm uname readlink") {
		path, err := exec.LookPath(tool)
		if err != nil {
			t.Skipf("%s is not installed", tool)
		}
		must.Get(0, os.Symlink(path, filepath.Join(dir, tool)))
	}
	return dir
}

func TestLibtorchFromAnArchive(t *testing.T) {
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	must.Get(files.Create("libtorch/lib/libtorch_cpu.so"))
	must.Get(files.Create("libtorch/include/torch/script.h"))
	must.Get(files.Create("libtorch/share/cmake/Torch/TorchConfig.cmake"))
	must.Get(0, files.Close())
	zipPath, cache, tools := filepath.Join(t.TempDir(), "libtorch.zip"), filepath.Join(t.TempDir(), "my cache"), toolsWithoutConda(t)
	must.Get(0, os.WriteFile(zipPath, archive.Bytes(), 0o666))
	prefix := filepath.Join(cache, "patience", "libtorch-2.14.1-cpu")

	check := func(succeeds bool, want string, extra ...string) {
		t.Helper()
		script := exec.Command("./libtorch.sh")
		script.Env = append([]string{
			"PATH=" + tools, "XDG_CACHE_HOME=" + cache, "LIBTORCH_URL=file://" + zipPath,
			fmt.Sprintf("LIBTORCH_SHA256=%x", sha256.Sum256(archive.Bytes())),
		}, extra...)
		if output, err := script.CombinedOutput(); (err == nil) != succeeds || !strings.Contains(string(output), want) {
			t.Fatalf("with %v: got %v and %q, want %q", extra, err, output, want)
		}
	}
	check(false, "checksum", "LIBTORCH_SHA256=0123")
	check(false, "want cpu or cuda", "DEVICE=tpu")
	check(false, "not a libtorch folder", "LIBTORCH="+cache)

	leftover := filepath.Join(prefix, "from an interrupted install")
	must.Get(0, os.MkdirAll(leftover, 0o777))
	check(true, "installing")
	if _, err := os.Stat(leftover); err == nil {
		t.Error("an interrupted install was kept")
	}

	must.Get(0, os.Remove(zipPath))
	check(true, prefix+"\n")
	check(true, prefix+"\n", "LIBTORCH="+prefix, "XDG_CACHE_HOME="+t.TempDir())

	// As conda lays out its pytorch.
	linking := filepath.Join(prefix, "lib/python3/site-packages/torch")
	must.Get(0, os.MkdirAll(filepath.Join(linking, "lib"), 0o777))
	must.Get(0, os.Symlink("../../../../libtorch_cpu.so", filepath.Join(linking, "lib/libtorch_cpu.so")))
	check(true, prefix+"\n", "LIBTORCH="+linking)

	must.Get(0, os.WriteFile(filepath.Join(prefix, "share/cmake/Torch/TorchConfig.cmake"), []byte(`set(TORCH_CXX_FLAGS "-D_GLIBCXX_USE_CXX11_ABI=0")`), 0o666))
	check(false, "lacks the C++11 ABI", "LIBTORCH="+prefix)
}

func TestOnnxruntimeFromAnArchive(t *testing.T) {
	dir, tools := t.TempDir(), toolsWithoutConda(t)
	must.Get(0, os.MkdirAll(filepath.Join(dir, "onnxruntime-linux/lib"), 0o777))
	must.Get(0, os.WriteFile(filepath.Join(dir, "onnxruntime-linux/lib/libonnxruntime.so.1"), nil, 0o666))
	archive := filepath.Join(dir, "runtime.tgz")
	must.Get(0, exec.Command("tar", "-C", dir, "-czf", archive, "onnxruntime-linux").Run())
	install := func(sum string) (string, error) {
		script := exec.Command("./onnxruntime.sh")
		script.Env = []string{"PATH=" + tools, "XDG_CACHE_HOME=" + dir, "ONNXRUNTIME_URL=file://" + archive, "ONNXRUNTIME_SHA256=" + sum}
		output, err := script.CombinedOutput()
		return string(output), err
	}
	if output, err := install("0123"); err == nil || !strings.Contains(output, "checksum") {
		t.Errorf("with a wrong checksum: got %v and %q", err, output)
	}
	output, err := install(fmt.Sprintf("%x", sha256.Sum256(must.Get(os.ReadFile(archive)))))
	if _, missing := os.Stat(filepath.Join(dir, "patience/onnxruntime-1.24.2/lib/libonnxruntime.so.1")); err != nil || missing != nil {
		t.Errorf("got %v, %v and %q", err, missing, output)
	}
}
