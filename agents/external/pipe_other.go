//go:build !linux

package external

import "os"

func widen(*os.File) {}
