package safetensors

import (
	"bytes"
	"os"
	"reflect"
	"testing"

	"github.com/patience-rl/patience/internal/must"
)

func TestReleasedFilesKeepTheirBytes(t *testing.T) {
	for _, path := range []string{"../../agents/policy/testdata/v1.safetensors", "../../train/testdata/run-v1/checkpoint.safetensors"} {
		data := must.Get(os.ReadFile(path))
		if !bytes.Equal(must.Get(must.Get(Decode(data)).Encode()), data) {
			t.Errorf("%s is written again in other bytes", path)
		}
	}
}

func TestAScalarReadsBack(t *testing.T) {
	want := File{Metadata: map[string]string{"a": "b"}, Tensors: map[string]Tensor{"count": {Shape: []int{}, Data: []float32{3}}}}
	if got := must.Get(Decode(must.Get(want.Encode()))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
