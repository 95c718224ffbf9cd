//go:build torch

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/patience-rl/patience/train/runs"
)

// With libtorch, `make test` runs only the tests that have Training in their names.

func TestTrainingScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scriptParams("testdata/train"))
}

func TestDoctorTriesTraining(t *testing.T) {
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, "nvidia-smi"), []byte("#!/bin/sh\necho '2.0, Tesla M2090'\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	output, err := exec.Command("patience", "doctor", "--json").CombinedOutput()
	for _, want := range []string{
		"libtorch made an update on the CPU",
		os.Getenv("PATIENCE_LIBTORCH") + " from /",
		"Tesla M2090 (sm_20): this libtorch has no code for",
	} {
		if err != nil || !bytes.Contains(output, []byte(want)) {
			t.Errorf("want %q, got %v: %s", want, err, output)
		}
	}
}

func TestKilledTrainingResumesBitForBit(t *testing.T) {
	t.Parallel()
	command := func(dir string, workers int) *exec.Cmd {
		return exec.Command("patience", "train", "ppo", "--game", "metro", "--steps", "120k", "--games", "32", "--hidden", "16",
			"--checkpoint-every", "5k", "--log-every", "1", "--eval-every", "20k", "--eval-episodes", "50",
			"--out", dir, "--resume", "--workers", strconv.Itoa(workers))
	}
	whole, broken := t.TempDir(), t.TempDir()
	logged := func(dir string) int {
		text, _ := os.ReadFile(filepath.Join(dir, runs.MetricsFile)) // missing at first
		return len(text)
	}
	finish := func(dir string, workers int) {
		if output, err := command(dir, workers).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	finish(whole, 2)
	for fifths := 1; fifths <= 3; fifths++ {
		run := command(broken, fifths)
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		for began := time.Now(); logged(broken) < logged(whole)*fifths/5 && time.Since(began) < time.Minute; {
			time.Sleep(time.Millisecond)
		}
		_ = run.Process.Kill() // it may have finished, on a busy machine
		_ = run.Wait()
	}
	finish(broken, 1)
	for _, name := range []string{runs.PolicyFile, runs.BestFile} {
		want, err := os.ReadFile(filepath.Join(whole, name))
		if got, _ := os.ReadFile(filepath.Join(broken, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs from the unbroken run's (error: %v)", name, err)
		}
	}
}
