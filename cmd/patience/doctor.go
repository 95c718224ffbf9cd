package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/agents/onnx"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/cmd/patience/internal/libtorch"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/train/torch"
)

var doctorCommand = &cli.Command{
	Name: "doctor", Usage: "say what works here, what is missing and how to get it",
	Description: "The exit status is 1 if a part of this program is broken. A missing part is no error.\n\n" + example("patience doctor"),
	Flags:       []cli.Flag{jsonFlag},
	Action:      steps(diagnose),
}

// The states of a finding.
const (
	partWorks   = "ok"
	partMissing = "missing"
	partBroken  = "broken"
)

type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Mend   string `json:"mend,omitempty"`
}

func diagnose(c *call) error {
	program := fmt.Sprintf("%s for %s/%s, %s, %d cores", c.App.Version, runtime.GOOS, runtime.GOARCH, runtime.Version(), runtime.GOMAXPROCS(0))
	findings := []finding{{"program", partWorks, program, ""}, checkGames(c.ctx), checkONNX()}
	findings = append(append(findings, checkTraining(c.ctx)...), checkPython(c.ctx))
	if c.Bool("json") {
		if err := c.printJSON(map[string]any{"checks": findings}); err != nil {
			return err
		}
	} else {
		rows := new(tables.Table)
		for _, f := range findings {
			rows.Add(f.Check, f.Status, f.Detail)
			if f.Mend != "" {
				rows.Add("", "", f.Mend)
			}
		}
		c.printf("%s", rows)
	}
	if i := slices.IndexFunc(findings, func(f finding) bool { return f.Status == partBroken }); i >= 0 {
		return fmt.Errorf("the check of %s failed", findings[i].Check)
	}
	return nil
}

func checkGames(ctx context.Context) finding {
	var names []string
	for _, preset := range games.Presets() {
		game, err := games.Parse(preset.Name)
		if err == nil {
			_, err = eval.Run(ctx, eval.Config{Game: game, Players: []agents.Player{agents.Random()}, Deals: env.Validation.Deals(0, 10)})
		}
		if err != nil {
			return finding{"games", partBroken, fmt.Sprintf("%s: %v", preset.Name, err), "install Patience again"}
		}
		names = append(names, preset.Name)
	}
	return finding{"games", partWorks, "played " + strings.Join(names, ", "), ""}
}

func checkONNX() finding {
	switch found, err := onnx.Runtime(); {
	case errors.Is(err, onnx.ErrNoRuntime):
		return finding{"onnx", partMissing, err.Error(), onnx.Mend}
	case err != nil:
		return finding{"onnx", partBroken, err.Error(), onnx.Mend}
	default:
		return finding{"onnx", partWorks, "loaded onnxruntime " + found, ""}
	}
}

func checkTraining(ctx context.Context) []finding {
	switch err := tryUpdate("cpu"); {
	case errors.Is(err, torch.ErrNotBuilt):
		return []finding{
			{"training", partMissing, "built without libtorch; everything else works", "on Linux x86-64, take the -train archive, or run `make install` in the source"},
			checkBuildTools(),
		}
	case err != nil:
		return []finding{{"training", partBroken, err.Error(), "run `make install` in the source again, with LIBTORCH unset"}}
	}
	build := libtorch.Loaded()
	kind := "the CPU only"
	if build.CUDA != "" {
		kind = "CUDA: " + strings.Join(build.Targets(), " ")
	}
	findings := []finding{
		{"training", partWorks, "libtorch made an update on the CPU", ""},
		{"libtorch", partWorks, fmt.Sprintf("%s from %s, for %s", build.Version, build.Folder, kind), ""},
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	gpus := libtorch.GPUs(ctx)
	for _, gpu := range gpus {
		findings = append(findings, checkCode(build, gpu))
	}
	return append(findings, checkCUDA(build, gpus))
}

func checkCode(build libtorch.Build, gpu libtorch.GPU) finding {
	name := fmt.Sprintf("%s (sm_%d)", gpu.Name, gpu.Capability)
	switch native, ptx := build.CodeFor(gpu); {
	case native:
		return finding{"gpu code", partWorks, name + ": this libtorch has native code for it", ""}
	case ptx:
		return finding{"gpu code", partWorks, name + ": this libtorch has only PTX for it, which is slow to start", ""}
	case build.CUDA == "":
		return finding{"gpu code", partMissing, name + ": this libtorch has no code for any GPU", ""}
	}
	return finding{"gpu code", partMissing, name + ": this libtorch has no code for it", "run `make install` with LIBTORCH set to a PyTorch that supports it"}
}

func checkCUDA(build libtorch.Build, gpus []libtorch.GPU) finding {
	if build.CUDA == "" {
		return finding{"gpu", partMissing, "training runs on the CPU", "with an NVIDIA GPU and driver, run `make install DEVICE=cuda` in the source"}
	}
	switch err := tryUpdate("cuda"); {
	case err == nil:
		return finding{"gpu", partWorks, "libtorch made an update with --device cuda", ""}
	case len(gpus) == 0:
		return finding{"gpu", partMissing, "nvidia-smi lists no GPU; training runs on the CPU", "with an NVIDIA GPU, install its driver"}
	default:
		return finding{"gpu", partMissing, err.Error(), "the driver may be too old for this libtorch's CUDA: update it, or set LIBTORCH to an older build"}
	}
}

// tryUpdate takes one training step, since libtorch loads some libraries only then.
func tryUpdate(device string) error {
	network, err := policy.NewNetwork(policy.Shape{Inputs: 2, Hidden: []int{64, 64}}, 0)
	if err != nil {
		return err
	}
	learner, err := torch.New(network.Weights, network.Layers()[1:], torch.Options{Device: device, Threads: 1})
	if err != nil {
		return err
	}
	defer learner.Close()
	position := env.Features{Shared: []uint16{0}, Index: []uint16{0, 1}, Ends: []int32{1, 2}}
	if err := learner.Backward(torch.Sparse{position}, func(_ int, _, gradient torch.Outputs) { gradient.Scores[0] = 1 }); err != nil {
		return err
	}
	_, err = learner.Step(torch.Adam{Rate: 1e-3, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8, Step: 1})
	return err
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func checkBuildTools() finding {
	needed := []string{"go", "make", "c++"}
	missing := slices.DeleteFunc(slices.Clone(needed), onPath)
	if len(missing) > 0 {
		return finding{"build tools", partMissing, "not on PATH: " + strings.Join(missing, ", "), "only for `make install`: Go 1.26 from go.dev, and on Debian `apt install make g++`"}
	}
	return finding{"build tools", partWorks, "found " + strings.Join(needed, ", "), ""}
}

func checkPython(ctx context.Context) finding {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// Asks for the installed package's record, so that nothing in the current folder is imported.
	const ask = "import sys; del sys.path[0]; import importlib.metadata as m; print(m.version('patience_rl'))"
	for _, python := range []string{"python3", "python"} {
		if out, err := exec.CommandContext(ctx, python, "-c", ask).Output(); err == nil {
			return finding{"python", partWorks, python + " has patience_rl " + strings.TrimSpace(string(out)), ""}
		}
	}
	return finding{"python", partMissing, "no Python on PATH has patience_rl", "only for Gymnasium and Ray: run `pip install ./python` in the source"}
}
