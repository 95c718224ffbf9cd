//go:build torch

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/patience-rl/patience/train/runs"
)

// TestMain lets the tests run this file's binary as the program.
func TestMain(m *testing.M) {
	if os.Getenv("AS_PROGRAM") != "" {
		main()
		return
	}
	m.Run()
}

func TestItLearnsResumesAndSearches(t *testing.T) {
	t.Setenv("AS_PROGRAM", "1")
	out := t.TempDir()
	program := func(flags string) string {
		printed, err := exec.Command(os.Args[0], append(strings.Fields(flags), "-out", out)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", flags, err, printed)
		}
		return string(printed)
	}
	program("-steps 30k -eval-episodes 400 -episodes 1")
	if printed := program("-resume -search -episodes 2"); !strings.Contains(printed, "search wins") {
		t.Errorf("it printed %s", printed)
	}
	validated, err := runs.ReadValidation(out)
	if err != nil {
		t.Fatal(err)
	}
	// Random play wins 26%, and the heuristic 73%.
	if wins := strings.Count(string(validated.Policy), "1"); wins < 240 || validated.Step > 40_000 {
		t.Errorf("it won %d of 400 deals at step %d", wins, validated.Step)
	}
}
