//go:build torch

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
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

func get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestItLearnsResumesSearchesAndServes(t *testing.T) {
	t.Setenv("AS_PROGRAM", "1")
	out := t.TempDir()
	program := func(flags string) string {
		printed, err := exec.Command(os.Args[0], append(strings.Fields(flags), "-out", out)...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", flags, err, printed)
		}
		return string(printed)
	}
	program("-steps 40k -games 32 -eval-episodes 200 -episodes 1")
	if printed := program("-resume -search -episodes 2"); !strings.Contains(printed, "search wins") {
		t.Errorf("it printed %s", printed)
	}
	// Random play wins 6%, and the heuristic 16%.
	validated := get(runs.ReadValidation(out))
	if wins := strings.Count(string(validated.Policy), "1"); wins < 40 || validated.Step > 50_000 {
		t.Errorf("it won %d of 200 deals at step %d", wins, validated.Step)
	}

	game, roster := get(games.Parse("klondike-draw3")), new(catalog.Roster)
	defer roster.Close()
	agent := get(roster.Parse(game, "exec:"+os.Args[0]+" -serve "+filepath.Join(out, runs.PolicyFile)))
	result := get(eval.Run(t.Context(), eval.Config{Game: game, Players: []agents.Player{agent}, Deals: env.Validation.Deals(0, 200)}))
	if got := runs.NewValidation(0, result.Outcomes(0), nil).Policy; got != validated.Policy {
		t.Errorf("as an exec: agent its games went %s, want %s", got, validated.Policy)
	}
}
