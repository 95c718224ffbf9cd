package main

import (
	"path/filepath"
	"testing"

	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/runs"
)

// Wins take minutes to rise, but the value head learns in a few batches.
func TestItTrainsComparesAndExports(t *testing.T) {
	config, out := defaults(), t.TempDir()
	config.Steps, config.Games, config.LogEvery, config.EvalEpisodes = 6000, 32, 1, 8
	result, err := run(t.Context(), config, train.Options{Out: out}, 50)
	if err != nil {
		t.Fatal(err)
	}
	metrics, err := runs.ReadMetrics(out)
	if err != nil {
		t.Fatal(err)
	}
	if fit := metrics["losses/explained_variance"]; fit[len(fit)-1].Value <= max(fit[0].Value, 0) {
		t.Errorf("the values did not improve: %v", fit)
	}
	if len(result.Agents) != 2 || len(result.Pairs) != 1 {
		t.Errorf("want a comparison of two agents, got %+v", result.Agents)
	}
	if _, err := datasets.Open(filepath.Join(out, "dataset")); err != nil {
		t.Error(err)
	}
}
