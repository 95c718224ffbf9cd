package main

import (
	"testing"

	"github.com/patience-rl/patience/train"
)

func TestItLearns(t *testing.T) {
	config := defaults()
	config.Steps, config.Games, config.EvalEpisodes = 60_000, 64, 50
	result, err := run(t.Context(), config, train.Options{Out: t.TempDir()}, 500)
	if err != nil {
		t.Fatal(err)
	}
	// Random play wins 5.7%.
	if got := result.Agents[0]; got.CI95[0] < 0.057 {
		t.Errorf("it wins %v, from %v to %v", got.WinRate, got.CI95[0], got.CI95[1])
	}
}
