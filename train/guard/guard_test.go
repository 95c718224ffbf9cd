//go:build torch

package guard

import (
	"bytes"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/ts"
)

func ones(shape ...int64) *ts.Tensor { return ts.MustOnes(shape, gotch.Float, gotch.CPU) }

func TestAFailureIsAnError(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	for words, work := range map[string]func(){
		"cannot be multiplied (2x3 and 2x3)": func() { ones(2, 3).MustMatmul(ones(2, 3), true) },
		"out of ideas":                       func() { log.Print("a remark"); panic("out of ideas") },
	} {
		if err := Do(work); err == nil || !strings.Contains(err.Error(), words) || !strings.Contains(err.Error(), "guard_test.go:") {
			t.Errorf("got %v, want %q and its place", err, words)
		}
	}
	if !strings.HasSuffix(logged.String(), " a remark\n") || strings.Count(logged.String(), "\n") != 1 {
		t.Errorf("the log holds %q", &logged)
	}
}

func TestGradientModesNest(t *testing.T) {
	var tracked []bool
	track := func() {
		weights := ones(2).MustSetRequiresGrad(true, true)
		tracked = append(tracked, weights.MustMul(weights, false).MustRequiresGrad())
	}
	err := Do(func() {
		track()
		_ = NoGrad(track)
		_ = NoGrad(func() { panic("gradients must come back after this too") })
		track()
	})
	if err != nil || len(tracked) != 3 || !tracked[0] || tracked[1] || !tracked[2] {
		t.Errorf("gradients were tracked: %v, with the error %v", tracked, err)
	}
}

// Its four results overflow the room that gotch gives them.
func TestAnOperationWithFourResults(t *testing.T) {
	for range 300 {
		var sum float64
		err := NoGrad(func() {
			bags, _, _, _ := ts.MustEmbeddingBag(ones(5, 2), ts.MustOfSlice([]int64{0, 1, 2}), ts.MustOfSlice([]int64{0}), false, 0, false, ts.NewTensor(), false)
			sum = bags.MustSum(gotch.Double, true).Float64Values()[0]
		})
		if err != nil || sum != 6 {
			t.Fatalf("got %v and %v, want 6", sum, err)
		}
	}
}
