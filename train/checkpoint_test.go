package train

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/train/runs"
)

var rewrite = flag.Bool("update", false, "write testdata's newest checkpoint again")

func checkpointOfVersion(version string) string {
	return "testdata/checkpoint-v" + version + ".safetensors"
}

func sampleCheckpoint() *checkpoint {
	validation := Validation{Step: 90, Figures: eval.Figures{Episodes: 10, Wins: 3, WinRate: 0.3, CI95: [2]float64{0.1, 0.6}}}
	flat := func(data ...float32) Tensor { return Tensor{Shape: []int{len(data)}, Data: data} }
	return &checkpoint{counters: counters{
		Status:    Status{Steps: 100, Batches: 2, Seconds: 1.5, Done: 0.25, Last: validation, Best: validation},
		AdamSteps: 8, Means: map[string]mean{"a": {0.1, 3}}, Logged: runs.Point{Step: 50, Seconds: 1}, Log: runs.Mark{7, 9},
		Source: "games", Continues: []byte(`{"steps":5}`),
	}, tensors: map[string]Tensor{"weights": flat(1, 2), "adam.mean": flat(3, 4), "adam.square": flat(5, 6)}}
}

func TestEachVersionOfACheckpointOpens(t *testing.T) {
	want := sampleCheckpoint()
	check := func(path, version string) {
		want.version = version
		if got := must.Get(readCheckpoint(path)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s holds %+v", path, got)
		}
	}
	check(checkpointOfVersion("1"), "1")

	want.identity = result.Identity{Game: "a game", Seed: 4, Settings: map[string]string{"`games`": "8"}}
	want.tensors["layer.weight"] = Tensor{Shape: []int{1, 2}, Data: []float32{7, 8}}
	check(checkpointOfVersion("2"), "2")

	want.identity.Settings = map[string]string{"games": "8"}
	want.Peak = Validation{Step: 10, Figures: eval.Figures{Episodes: 10, Wins: 4}}
	written := filepath.Join(t.TempDir(), "checkpoint")
	if *rewrite {
		written = checkpointOfVersion(checkpointVersion)
	}
	must.Get(0, os.WriteFile(written, must.Get(want.encode()), 0o666))
	check(written, checkpointVersion)
	check(checkpointOfVersion("3"), "3")
}

func TestTheStateOfAnotherModelIsAMismatch(t *testing.T) {
	for name, change := range map[string]func(map[string]Tensor){
		"has no tensor weights": func(s map[string]Tensor) { delete(s, "weights") },
		`has no tensor "more"`:  func(s map[string]Tensor) { s["more"] = s["weights"] },
		"has shape [2 1]":       func(s map[string]Tensor) { s["weights"] = Tensor{Shape: []int{2, 1}, Data: []float32{1, 2}} },
	} {
		other := sampleCheckpoint().tensors
		change(other)
		if err := CheckState(other, sampleCheckpoint().tensors); !errors.Is(err, env.ErrMismatch) || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want a mismatch that says %q", err, name)
		}
	}
}

func FuzzCheckpoint(f *testing.F) {
	for _, version := range []string{"1", "2", "3"} {
		f.Add(must.Get(os.ReadFile(checkpointOfVersion(version))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := safetensors.Decode(data)
		if err != nil {
			return
		}
		if c, err := decodeCheckpoint(file); err == nil && (c.Steps < 0 || c.Means == nil) {
			t.Errorf("accepted %+v", c)
		}
	})
}
