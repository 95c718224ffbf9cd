package train

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/patience-rl/patience/internal/atomicfile"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/train/runs"
	"github.com/patience-rl/patience/train/torch"
)

const (
	checkpointFormat  = "patience-checkpoint"
	checkpointVersion = "1"
	maxCheckpointSize = 100 << 20
)

// checkpoint is all that a run needs, beside its record, to go on as if it had never stopped.
type checkpoint struct {
	counters
	torch.State
}

// counters is the part of a checkpoint that is not tensors. Status.Batches
// keys every generator, so that stands for their states.
type counters struct {
	Status
	AdamSteps int64 `json:"adam_steps"`
	// Means holds the metrics gathered since they were last logged, at Logged.
	Means  map[string]mean `json:"means"`
	Logged runs.Point      `json:"logged"`
	Log    runs.Mark       `json:"log"`
	// Source describes the dataset, if the run has one.
	Source string `json:"source,omitempty"`
	// Continues says how the policy that the run started from was trained.
	Continues json.RawMessage `json:"continues,omitempty"`
}

type mean struct {
	Sum   float64 `json:"sum"`
	Count float64 `json:"count"`
}

func (c *checkpoint) parts() map[string]*[]float32 {
	return map[string]*[]float32{"weights": &c.Weights, "adam.mean": &c.Mean, "adam.square": &c.Square}
}

func (c *checkpoint) write(path string) error {
	text, err := json.Marshal(c.counters)
	if err != nil {
		return err
	}
	file := safetensors.File{
		Metadata: map[string]string{"format": checkpointFormat, "format_version": checkpointVersion, "counters": string(text)},
		Tensors:  map[string]safetensors.Tensor{},
	}
	for name, data := range c.parts() {
		file.Tensors[name] = safetensors.Tensor{Shape: []int{len(*data)}, Data: *data}
	}
	data, err := file.Encode()
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, data)
}

// decodeCheckpoint reads the checkpoint of a network with size weights.
func decodeCheckpoint(file safetensors.File, size int) (*checkpoint, error) {
	if format, version := file.Metadata["format"], file.Metadata["format_version"]; format != checkpointFormat || version != checkpointVersion {
		return nil, fmt.Errorf("its format is %.40q version %.20q, want %s version %s", format, version, checkpointFormat, checkpointVersion)
	}
	c := &checkpoint{}
	if err := json.Unmarshal([]byte(file.Metadata["counters"]), &c.counters); err != nil {
		return nil, fmt.Errorf("its counters are damaged: %w", err)
	}
	if min(c.Steps, c.Batches, c.AdamSteps) < 0 || c.Seconds < 0 || c.Means == nil {
		return nil, errors.New("its counters are damaged")
	}
	for name, data := range c.parts() {
		if *data = file.Tensors[name].Data; len(*data) != size {
			return nil, fmt.Errorf("its tensor %s has %d numbers, and the run's network %d", name, len(*data), size)
		}
	}
	return c, nil
}
