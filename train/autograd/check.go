//go:build torch

package autograd

/*
#include <malloc.h>

static size_t heap_in_use(void) {
	struct mallinfo2 heap = mallinfo2();
	return heap.uordblks + heap.hblkhd;
}
*/
import "C"

import (
	"runtime"
	"slices"
	"time"

	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/guard"
)

const (
	// checkedRows is no size that a layer is likely to have, so that a wrong shape cannot pass by chance.
	checkedRows = 61
	// A leak shows in every trial, and other goroutines' use of memory does not.
	leakTrials, passesInTrial = 12, 3
	// leakedBytes is more, for one pass, than gotch itself loses.
	leakedBytes = 8 << 10
)

// check tries the module as training and play will use it.
func (m *weights) check(trial forwardPass) error {
	// libtorch and malloc keep memory for each thread that they meet, which would pass for a leak.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	p, err := trial(true)
	if err == nil {
		_, err = m.carryBack(p)
	}
	if err != nil {
		return err
	}
	// Each trial starts where the last ended, so what is only freed late cannot show in all.
	var growth int64
	heap := settledHeap()
	for range leakTrials {
		before := heap
		for _, training := range slices.Repeat([]bool{false, true}, passesInTrial) {
			if _, err := trial(training); err != nil {
				return err
			}
		}
		heap = settledHeap()
		growth = (heap - before) / passesInTrial
		if growth < leakedBytes {
			return nil
		}
	}
	return usage.Errorf("the model's Forward leaks about %d KB in each call. In gotch an in-place operation, whose name ends in an underscore "+
		"as in Relu_, leaks its whole tensor: use the plain one. Or else the module keeps tensors from call to call", growth>>10)
}

// settledHeap returns the bytes of C's heap that are in use once every dead tensor is freed.
func settledHeap() int64 {
	// Finalizers run in batches, newest first. The second round's may overtake
	// what is left of the first round, but the third's comes in a later batch.
	for range 3 {
		ran := make(chan struct{})
		runtime.SetFinalizer(new([64]byte), func(*[64]byte) { close(ran) })
		runtime.GC()
		select {
		case <-ran:
		case <-time.After(5 * time.Second):
		}
	}
	_ = guard.NoGrad(func() {}) // which makes the frees that were waiting
	return int64(C.heap_in_use())
}
