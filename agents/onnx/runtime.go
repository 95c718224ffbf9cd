package onnx

import (
	"errors"
	"sync"
)

// ErrNoRuntime is wrapped by the error of a program that has no onnxruntime to load.
var ErrNoRuntime = errors.New("onnxruntime is missing")

// Mend says how to get a program that plays ONNX files.
const Mend = "run `make install` in the source, or `pip install './python[onnx]'` and use its program"

// Runtime loads onnxruntime, once, and returns its version and its library's path.
func Runtime() (string, error) { return startOnce() }

var startOnce = sync.OnceValues(start)
