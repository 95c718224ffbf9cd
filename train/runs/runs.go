// Package runs reads and writes the record of a training run: what was asked
// for, and the metrics along the way. It needs no libtorch. Start at [ReadRecord].
package runs

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// The files in a run's folder.
const (
	RecordFile     = "run.json"
	MetricsFile    = "metrics.csv"
	EventsFile     = "events.out.tfevents.0.patience"
	PolicyFile     = "policy.safetensors"
	BestFile       = "best.safetensors"
	PeakFile       = "peak.safetensors"
	CheckpointFile = "checkpoint.safetensors"
)

const (
	formatName    = "patience-run"
	formatVersion = 1
	maxRecordSize = 4 << 20
)

// Record says how a run was started, in enough detail to repeat it.
type Record struct {
	// Algorithm is ppo, bc, or the name of a user's own.
	Algorithm string `json:"algorithm"`
	// Game is the game's full id, and GameName its short one.
	Game     string `json:"game"`
	GameName string `json:"game_name"`
	// Version is the program's.
	Version string `json:"version"`
	// Repeatable is false for a run whose schedules follow the clock, or that used a GPU.
	Repeatable bool `json:"repeatable"`
	// Model tells a user's own networks apart by their tensors. It is empty for the built-in one.
	Model string `json:"model,omitempty"`
	// Settings holds every hyperparameter, under its flag's name with underscores for dashes.
	Settings json.RawMessage `json:"settings"`
	// Sources lists the datasets that the run learns from, and then the policy that it started from.
	Sources []Source `json:"sources,omitempty"`
}

// Source is a file or folder that a run read.
type Source struct {
	// Setting is the one that named it, such as data or init.
	Setting string `json:"setting"`
	// Path is absolute, or "policy" for the shipped one.
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

type storedRecord struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
	Record
}

// Is reports whether dir holds a run, finished or not.
func Is(dir string) bool {
	return output.Settle(dir) == nil && output.Exists(filepath.Join(dir, RecordFile))
}

// ReadRecord reads the record of the run in dir.
func ReadRecord(dir string) (Record, error) {
	if err := output.Settle(dir); err != nil {
		return Record{}, err
	}
	path := filepath.Join(dir, RecordFile)
	file, err := os.Open(path)
	if err != nil {
		return Record{}, usage.Errorf("%s is not a training run's folder: %w", dir, err)
	}
	defer func() { _ = file.Close() }()
	var stored storedRecord
	if err := json.NewDecoder(io.LimitReader(file, maxRecordSize)).Decode(&stored); err != nil {
		return Record{}, usage.Damagedf("%s is damaged: %w", path, err)
	}
	if stored.Format != formatName || stored.Version != formatVersion {
		return Record{}, usage.Damagedf("%s has format %.40q version %d, want %s version %d",
			path, stored.Format, stored.Version, formatName, formatVersion)
	}
	return stored.Record, nil
}

// Write stores the record in dir.
func (r Record) Write(dir string) error {
	text, err := json.MarshalIndent(storedRecord{formatName, formatVersion, r}, "", "  ")
	if err != nil {
		return fmt.Errorf("cannot record the run: %w", err)
	}
	return output.WriteFile(filepath.Join(dir, RecordFile), append(text, '\n'))
}
