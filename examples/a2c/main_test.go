//go:build torch

package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/runs"
)

func readPolicy(t *testing.T, dir string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, runs.PolicyFile))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAResumedRunEndsAsAnUnbrokenOne(t *testing.T) {
	config, unbroken, broken := defaults(), t.TempDir(), t.TempDir()
	config.Steps, config.Games, config.EvalEpisodes = 1500, 8, 4
	if _, err := run(t.Context(), config, train.Options{Out: unbroken}); err != nil {
		t.Fatal(err)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopEarly := func(status train.Status) {
		if status.Steps > 500 {
			stop()
		}
	}
	if _, err := run(ctx, config, train.Options{Out: broken, Progress: stopEarly}); err == nil {
		t.Fatal("the run was not stopped")
	}
	if bytes.Equal(readPolicy(t, broken), readPolicy(t, unbroken)) {
		t.Error("the later batches changed nothing")
	}

	if _, err := run(t.Context(), config, train.Options{Out: broken, Resume: true}); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(readPolicy(t, broken), readPolicy(t, unbroken)) {
		t.Error("the resumed run ended with other weights")
	}
}
