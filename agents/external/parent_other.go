//go:build unix && !linux

package external

import "syscall"

// endWithParent can do nothing here. If we are killed, the program finds its input at an end.
func endWithParent(*syscall.SysProcAttr) {}
