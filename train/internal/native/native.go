//go:build torch

package native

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

static __thread int is_prepared;
static int was_prepared(void) {
	int before = is_prepared;
	is_prepared = 1;
	return before;
}
*/
import "C"

import (
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/internal/usage"
)

var preparing sync.Mutex

// PrepareThread readies the thread that the caller is locked to, as libtorch
// keeps its settings and its last error for each thread.
func PrepareThread() {
	if C.was_prepared() != 0 {
		return
	}
	preparing.Lock()
	defer preparing.Unlock()
	C.keep_freed_memory()
	// OpenMP's threads would spin between operations as short as ours.
	C.at_set_num_threads(1)
}

// LastError returns and clears this thread's error, without its C++ stack.
func LastError() error {
	text := unsafe.Pointer(libtch.GetAndResetLastErr())
	if text == nil {
		return nil
	}
	defer C.free(text)
	message, _, _ := strings.Cut(C.GoString((*C.char)(text)), "\n")
	return fmt.Errorf("libtorch: %s", message)
}

// CheckDevice returns an error unless libtorch can use a device.
func CheckDevice(device int32) error {
	if device == CPU {
		return nil
	}
	count := libtch.AtcCudaDeviceCount()
	if err := LastError(); err != nil || count < 1 {
		return usage.Errorf("`device` cuda: libtorch finds no GPU. Either this machine has no NVIDIA GPU and driver " +
			"(nvidia-smi tells), or libtorch is a CPU build (`make build DEVICE=cuda` builds with CUDA); or use `device` cpu")
	}
	if device >= count {
		return usage.Errorf("`device` cuda:%d: the GPUs are numbered from 0 to %d", device, count-1)
	}
	return nil
}
