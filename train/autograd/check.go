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
	"cmp"
	"runtime"
	"time"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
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
func (m *Model) check() error {
	inputs, err := m.sampleInputs()
	if err != nil {
		return err
	}
	b := &batch{Model: m}
	return checkUse(func(training bool) error {
		_, err := b.run(inputs, training)
		return err
	}, func() error { return m.Backward(inputs, 0, func(int, train.Outputs, train.Outputs) {}) })
}

func checkUse(forward func(training bool) error, backward func() error) error {
	// libtorch and malloc keep memory for each thread that they meet, which would pass for a leak.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	use := func() error { return cmp.Or(forward(false), forward(true)) }
	if err := cmp.Or(use(), backward()); err != nil {
		return err
	}
	// Each trial starts where the last ended, so what is only freed late cannot show in all.
	var growth int64
	heap := settledHeap()
	for range leakTrials {
		before := heap
		for range passesInTrial {
			if err := use(); err != nil {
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

// sampleInputs returns positions from the start of some training deals.
func (m *Model) sampleInputs() (inputs []*train.Input, _ error) {
	state, view, deal, b := m.game.NewState(), m.game.NewView(), m.spec.NewDeal(), &batch{Model: m}
	for number := range int64(checkedRows) {
		env.Train.Fill(deal, number)
		if err := state.Reset(deal); err != nil {
			return nil, err
		}
		state.ViewInto(view)
		input := &train.Input{Legal: view.Legal(nil)}
		b.Read(view, input)
		inputs = append(inputs, input)
	}
	return inputs, nil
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
