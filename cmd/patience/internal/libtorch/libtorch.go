// Package libtorch describes the libtorch that the program has loaded, and the
// machine's GPUs, for the doctor. Start at [Loaded].
package libtorch

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// Build is one build of libtorch.
type Build struct {
	Version, Folder string
	// CUDA holds the flags that its GPU code was compiled with, and is empty in a CPU build.
	CUDA string
}

// GPU is an NVIDIA card, with its compute capability: 90 for 9.0.
type GPU struct {
	Name       string
	Capability int
}

// GPUs asks the driver, as a CPU build sees none. Without a driver there are none.
func GPUs(ctx context.Context) (found []GPU) {
	listed, _ := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=compute_cap,name", "--format=csv,noheader").Output()
	for line := range strings.Lines(string(listed)) {
		capability, name, _ := strings.Cut(line, ",")
		var major, minor int
		if _, err := fmt.Sscanf(capability, "%d.%d", &major, &minor); err == nil {
			found = append(found, GPU{strings.TrimSpace(name), 10*major + minor})
		}
	}
	return found
}

var nvccTarget = regexp.MustCompile(`code=(\w+)`)

// Targets lists what the build was compiled for: sm_90 is native code, and compute_90 is PTX.
func (b Build) Targets() (targets []string) {
	for _, match := range nvccTarget.FindAllStringSubmatch(b.CUDA, -1) {
		targets = append(targets, match[1])
	}
	return targets
}

// CodeFor says whether the build has native code for a GPU, and whether it has PTX
// that the driver can compile for it.
func (b Build) CodeFor(gpu GPU) (native, ptx bool) {
	for _, target := range b.Targets() {
		kind, number, _ := strings.Cut(target, "_")
		var capability int
		var suffix string
		_, _ = fmt.Sscanf(number, "%d%s", &capability, &suffix) // most have no suffix
		fits := capability <= gpu.Capability
		switch {
		case suffix == "a":
			fits = capability == gpu.Capability
		case suffix == "f", kind == "sm":
			fits = fits && capability/10 == gpu.Capability/10
		}
		native = native || fits && kind == "sm"
		ptx = ptx || fits && kind == "compute"
	}
	return native, ptx
}
