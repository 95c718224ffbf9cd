//go:build cgo

package onnx

// #include <stdlib.h>
// static const char *named_library(void) { return getenv("PATIENCE_ONNXRUNTIME"); }
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	ort "github.com/yalue/onnxruntime_go"
)

func start() (string, error) {
	path, found := findLibrary()
	if !found {
		return "", ErrNoRuntime
	}
	// Microsoft's newer builds report on their use as soon as they start, unless this is set.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return "", err
	}
	ort.SetSharedLibraryPath(path)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return "", fmt.Errorf("cannot load %s, want onnxruntime 1.24 or later: %w", path, err)
	}
	return ort.GetVersion() + " from " + path, ort.DisableTelemetry()
}

// findLibrary looks where the user or the Python package says, and then
// where scripts/stage.sh and scripts/onnxruntime.sh put it.
func findLibrary() (path string, found bool) {
	// Inside Python, os.Getenv has only the variables that the process began with.
	if path := C.GoString(C.named_library()); path != "" {
		return path, true
	}
	var folders []string
	if program, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Join(program, "../../lib/patience"))
	}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = append(folders, filepath.Join(cache, "patience/onnxruntime-1.24.2/lib"))
	}
	for _, folder := range folders {
		path := filepath.Join(folder, "libonnxruntime.so.1")
		if _, err := os.Stat(path); err == nil {
			return path, true
		}
	}
	return "", false
}

// session is a model in the runtime. Each run keeps to its caller's thread, and many may go on at once.
type session struct {
	model           *ort.DynamicAdvancedSession
	inputs, outputs int
}

func newSession(data []byte, inputs, outputs []string) (*session, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.AddSessionConfigEntry("session.load_model_format", "ONNX")); err != nil {
		return nil, err
	}
	model, err := ort.NewDynamicAdvancedSessionWithONNXData(data, inputs, outputs, options)
	if err != nil {
		return nil, err
	}
	opened := &session{model, len(inputs), len(outputs)}
	runtime.AddCleanup(opened, func(model *ort.DynamicAdvancedSession) { _ = model.Destroy() }, model)
	return opened, nil
}

// input is an array of any type.
type input interface{ lend() (ort.Value, error) }

// run gives the model as many of the inputs as it takes.
func (s *session) run(inputs ...input) (outputs []array[float32], _ error) {
	defer runtime.KeepAlive(s)
	var lent []ort.Value
	for _, input := range inputs[:s.inputs] {
		tensor, err := input.lend()
		if err != nil {
			return nil, err
		}
		defer func() { _ = tensor.Destroy() }()
		lent = append(lent, tensor)
	}
	results := make([]ort.Value, s.outputs)
	err := s.model.Run(lent, results)
	for _, result := range results {
		outputs = append(outputs, take(result))
	}
	return outputs, err
}

func (a array[T]) lend() (ort.Value, error) {
	shape := make(ort.Shape, len(a.shape))
	for i, length := range a.shape {
		shape[i] = int64(length)
	}
	return ort.NewTensor(shape, a.data)
}

// take frees an output, whose numbers the library has already copied to Go's memory.
func take(output ort.Value) (a array[float32]) {
	if tensor, isFloat := output.(*ort.Tensor[float32]); isFloat {
		a.data = tensor.GetData()
		for _, length := range tensor.GetShape() {
			a.shape = append(a.shape, int(length))
		}
		_ = tensor.Destroy()
	}
	return a
}
