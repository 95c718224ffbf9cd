package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

const (
	checkpointFormat = "patience-checkpoint"
	// upgrade.go says how earlier versions differ.
	checkpointVersion = "3"
	maxCheckpointSize = 2 << 30
)

// checkpoint is all that a run needs, beside its record, to go on as if it had never stopped.
type checkpoint struct {
	counters
	identity result.Identity
	tensors  map[string]Tensor
	version  string
}

// counters is the part of a checkpoint that is not tensors. Status.Batches
// keys every generator, so that stands for their states.
type counters struct {
	Status
	AdamSteps int64 `json:"adam_steps"`
	// Peak is the validation that won most.
	Peak Validation `json:"peak"`
	// Means holds the metrics gathered since they were last logged, at Logged.
	Means  map[string]mean `json:"means"`
	Logged runs.Point      `json:"logged"`
	Log    runs.Mark       `json:"log"`
	// ValidatedAt is what Done was at the last validation.
	ValidatedAt      float64 `json:"validated_at"`
	EarlyValidations int     `json:"early_validations"`
	// Source describes the dataset, if the run has one.
	Source string `json:"source,omitempty"`
	// Continues says how the policy that the run started from was trained.
	Continues json.RawMessage `json:"continues,omitempty"`
}

type mean struct {
	Sum   float64 `json:"sum"`
	Count float64 `json:"count"`
}

// encode refuses a state that is not finite, which must not replace a good one.
func (c *checkpoint) encode() ([]byte, error) {
	for _, tensor := range c.tensors {
		if slices.ContainsFunc(tensor.Data, func(x float32) bool { return !isFinite(float64(x)) }) {
			return nil, ErrNotFinite
		}
	}
	counters, err := json.Marshal(c.counters)
	if err != nil {
		return nil, fmt.Errorf("a metric cannot be saved: %w", err)
	}
	id, _ := json.Marshal(c.identity) // strings and whole numbers always encode
	data, err := safetensors.File{
		Metadata: map[string]string{"format": checkpointFormat, "format_version": checkpointVersion, "counters": string(counters), "identity": string(id)},
		Tensors:  c.tensors,
	}.Encode()
	if len(data) > maxCheckpointSize {
		return nil, usage.Errorf("the model's checkpoint would take %d MiB, and the limit is %d; make it smaller", len(data)>>20, maxCheckpointSize>>20)
	}
	return data, err
}

func readCheckpoint(path string) (*checkpoint, error) {
	file, err := safetensors.ReadFile(path, maxCheckpointSize)
	if err != nil {
		return nil, err
	}
	c, err := decodeCheckpoint(file)
	if err != nil {
		return nil, usage.Damagedf("%s: %w", path, err)
	}
	return c, nil
}

func decodeCheckpoint(file safetensors.File) (*checkpoint, error) {
	format, version := file.Metadata["format"], file.Metadata["format_version"]
	if format != checkpointFormat || !slices.Contains([]string{"1", "2", checkpointVersion}, version) {
		return nil, fmt.Errorf("its format is %.40q version %.20q, want %s version 1 to %s", format, version, checkpointFormat, checkpointVersion)
	}
	c := &checkpoint{tensors: file.Tensors, version: version}
	err := json.Unmarshal([]byte(file.Metadata["counters"]), &c.counters)
	if err == nil && version != "1" {
		err = json.Unmarshal([]byte(file.Metadata["identity"]), &c.identity)
	}
	if err != nil {
		return nil, fmt.Errorf("its counters are damaged: %w", err)
	}
	if min(c.Steps, c.Batches, c.AdamSteps) < 0 || c.Seconds < 0 || c.Means == nil || c.EarlyValidations > maxEarlyValidations {
		return nil, errors.New("its counters are damaged")
	}
	return c, nil
}

// CheckState returns an env.ErrMismatch unless got has the tensors of want, in
// their shapes. A Trainable calls it in SetState.
func CheckState(got, want map[string]Tensor) error {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if tensor, found := got[name]; !found {
			return usage.Mismatchf("it is of another model: it has no tensor %s", name)
		} else if !slices.Equal(tensor.Shape, want[name].Shape) || len(tensor.Data) != len(want[name].Data) {
			return usage.Mismatchf("it is of another model: its tensor %s has shape %v, and this model's %v", name, tensor.Shape, want[name].Shape)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(got)) {
		if _, found := want[name]; !found {
			return usage.Mismatchf("it is of another model: this one has no tensor %.100q", name)
		}
	}
	return nil
}
