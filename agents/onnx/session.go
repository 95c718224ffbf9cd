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

func (s *session) run(observations array[float32], masks array[bool]) (logits, values array[float32], err error) {
	defer runtime.KeepAlive(s)
	observation, err := lend(observations)
	if err != nil {
		return logits, values, err
	}
	defer func() { _ = observation.Destroy() }()
	mask, err := lend(masks)
	if err != nil {
		return logits, values, err
	}
	defer func() { _ = mask.Destroy() }()
	inputs, outputs := []ort.Value{observation, mask}, make([]ort.Value, 2)
	if err := s.model.Run(inputs[:s.inputs], outputs[:s.outputs]); err != nil {
		return logits, values, err
	}
	return take(outputs[0]), take(outputs[1]), nil
}

func (s *session) runValue(afterstates array[int64]) (array[float32], error) {
	defer runtime.KeepAlive(s)
	input, err := lend(afterstates)
	if err != nil {
		return array[float32]{}, err
	}
	defer func() { _ = input.Destroy() }()
	outputs := make([]ort.Value, 1)
	err = s.model.Run([]ort.Value{input}, outputs)
	return take(outputs[0]), err
}

func lend[T ort.TensorData](a array[T]) (*ort.Tensor[T], error) {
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
