//go:build torch

package guard

/*
#cgo LDFLAGS: -Wl,--wrap=at_free -Wl,--wrap=ats_free -Wl,--wrap=malloc -Wl,--wrap=free
#include <stdint.h>

void guard_enter(void);
void guard_leave(void);
int guard_is_inside(void);

// gotch compiles these. Its Go function for the first misreads the result, and it has none for the second.
int at_grad_set_enabled(int);
void at_manual_seed(int64_t);
*/
import "C"

import (
	"runtime"
	"sync"
	"time"

	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/train/internal/native"
)

// Do runs gotch code with gradients on, and returns as an error any panic or
// failure of a Must… function. Tensors may outlive it, and move between goroutines.
//
// Memory is freed between calls, so use one for each step of work, and do not
// wait inside it. Nor may work resume an iter.Pull that was made outside.
func Do(work func()) error { return run(1, work) }

// NoGrad is Do with gradients off. The two nest.
func NoGrad(work func()) error { return run(0, work) }

func run(gradients C.int, work func()) (err error) {
	defer collect()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	native.PrepareThread()
	trapFatal()
	C.guard_enter()
	defer C.guard_leave()
	before := C.at_grad_set_enabled(gradients)
	defer C.at_grad_set_enabled(before)
	defer func() { err = withoutGuardsStack(err) }()
	defer parallel.Recover(&err)
	work()
	return native.LastError()
}

func isInside() bool { return C.guard_is_inside() != 0 }

// Seed seeds libtorch's one generator, from which first weights and dropout are drawn.
func Seed(seed uint64) { C.at_manual_seed(C.int64_t(seed >> 1)) }

var collector struct {
	sync.Mutex
	next time.Time
}

// collect runs Go's collector, for a twentieth of the time at most.
func collect() {
	if !collector.TryLock() {
		return
	}
	defer collector.Unlock()
	if began := time.Now(); began.After(collector.next) {
		runtime.GC()
		collector.next = began.Add(20 * time.Since(began))
	}
}
