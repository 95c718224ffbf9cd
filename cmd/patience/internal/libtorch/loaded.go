//go:build torch

package libtorch

/*
#cgo LDFLAGS: -ldl
const char *libtorch_version(void);
const char *libtorch_file(void);
const char *libtorch_nvcc_flags(void);
*/
import "C"

import "path/filepath"

// Loaded describes the libtorch of this program.
func Loaded() Build {
	return Build{
		Version: C.GoString(C.libtorch_version()),
		Folder:  filepath.Dir(C.GoString(C.libtorch_file())),
		CUDA:    C.GoString(C.libtorch_nvcc_flags()),
	}
}
