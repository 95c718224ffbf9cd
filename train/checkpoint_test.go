package train

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/train/runs"
	"github.com/patience-rl/patience/train/torch"
)

var update = flag.Bool("update", false, "write testdata's checkpoint again")

const version1 = "testdata/checkpoint-v1.safetensors"

func TestCheckpointVersion1(t *testing.T) {
	validation := Validation{Step: 90, Episodes: 10, Wins: 3, WinRate: 0.3, CI95: [2]float64{0.1, 0.6}}
	want := &checkpoint{counters{
		Status:    Status{Steps: 100, Batches: 2, Seconds: 1.5, Done: 0.25, Last: validation, Best: validation},
		AdamSteps: 8, Means: map[string]mean{"a": {0.1, 3}}, Logged: runs.Point{Step: 50, Seconds: 1}, Log: runs.Mark{7, 9},
		Source: "games", Continues: []byte(`{"steps":5}`),
	}, torch.State{Weights: []float32{1, 2}, Mean: []float32{3, 4}, Square: []float32{5, 6}}}
	written := filepath.Join(t.TempDir(), "checkpoint")
	if *update {
		written = version1
	}
	must.Get(0, want.write(written))
	for _, path := range []string{version1, written} {
		file := must.Get(safetensors.ReadFile(path, maxCheckpointSize))
		if got := must.Get(decodeCheckpoint(file, 2)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s holds %+v", path, got)
		}
		if _, err := decodeCheckpoint(file, 3); err == nil || !strings.Contains(err.Error(), "the run's network") {
			t.Errorf("another network's checkpoint gave %v", err)
		}
	}
}

func FuzzCheckpoint(f *testing.F) {
	f.Add(must.Get(os.ReadFile(version1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := safetensors.Decode(data)
		if err != nil {
			return
		}
		if c, err := decodeCheckpoint(file, 2); err == nil && (c.Steps < 0 || c.Means == nil || len(c.Mean) != 2 || len(c.Square) != 2) {
			t.Errorf("accepted %+v", c)
		}
	})
}
