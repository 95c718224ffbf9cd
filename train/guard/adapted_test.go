//go:build torch

package guard

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/sugarme/gotch/ts"
)

// scripts/gotch-cxx.sh rewrites these of gotch's wrappers.
func TestAdaptedOperations(t *testing.T) {
	var lower, upper, r []float64
	var reduced, complete []int64
	err := NoGrad(func() {
		square := ts.MustOfSlice([]float64{4, 2, 2, 10}).MustView([]int64{2, 2}, true)
		lower = square.MustCholesky(false, false).MustContiguous(true).Float64Values()
		upper = square.MustCholesky(true, false).MustContiguous(true).Float64Values()
		column := ts.MustOfSlice([]float64{3, 4}).MustView([]int64{2, 1}, true)
		q, triangle := column.MustQr(true, false)
		reduced, r = q.MustSize(), triangle.Float64Values()
		q, _ = column.MustQr(false, false)
		complete = q.MustSize()
	})
	if err != nil || !slices.Equal(lower, []float64{2, 0, 1, 3}) || !slices.Equal(upper, []float64{2, 1, 0, 3}) {
		t.Fatalf("Cholesky gave %v, %v and %v", lower, upper, err)
	}
	if !slices.Equal(reduced, []int64{2, 1}) || !slices.Equal(complete, []int64{2, 2}) || math.Abs(math.Abs(r[0])-5) > 1e-12 {
		t.Errorf("QR gave shapes %v and %v, and R = %v", reduced, complete, r)
	}
	if err := NoGrad(func() { ones(2).MustAlignAs(ones(2), true) }); err == nil || !strings.Contains(err.Error(), "align_as is not available") {
		t.Errorf("got %v", err)
	}
}

// scripts/gotch-tool.sh shrinks the 100 KB with which gotch pads a tensor.
func TestATensorTakesLittleOfGosMemory(t *testing.T) {
	const tensors = 1000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range tensors {
		ts.NewTensor().MustDrop()
	}
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / tensors; each > 4000 {
		t.Errorf("a tensor takes %d bytes", each)
	}
}
