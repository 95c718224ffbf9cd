//go:build torch

package torch

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// gotch compiles this but has no Go name for it.
void at_set_num_threads(int);

// By default glibc hands each freed tensor back to the kernel, and the next one faults its pages in again.
static void keep_freed_memory(void) {
#ifdef __GLIBC__
	mallopt(M_MMAP_THRESHOLD, 32 << 20);
	mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}
*/
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/sugarme/gotch/libtch"
)

// Built reports whether this program has libtorch.
const Built = true

var setUp sync.Mutex

// startThread returns a queue whose jobs run on one thread of their own, as
// libtorch keeps its settings and its last error for each thread. Closing the
// queue ends the thread.
func startThread() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		setUp.Lock()
		C.keep_freed_memory()
		// OpenMP's threads would spin between operations as short as ours.
		C.at_set_num_threads(1)
		setUp.Unlock()
		for job := range jobs {
			job()
		}
	}()
	return jobs
}

// lastError returns and clears this thread's error, without its C++ stack.
func lastError() error {
	text := unsafe.Pointer(libtch.GetAndResetLastErr())
	if text == nil {
		return nil
	}
	defer C.free(text)
	message, _, _ := strings.Cut(C.GoString((*C.char)(text)), "\n")
	return fmt.Errorf("libtorch: %s", message)
}
