package external

import (
	"os"
	"syscall"
)

// widen lets a pipe hold a whole request, so that the two processes take one turn each for it, and not several.
func widen(pipe *os.File) {
	const bytes = 1 << 20 // the most that Linux gives any user
	// A narrow pipe works too.
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, pipe.Fd(), syscall.F_SETPIPE_SZ, bytes)
}
