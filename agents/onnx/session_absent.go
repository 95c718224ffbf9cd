//go:build !cgo

package onnx

import "fmt"

func start() (string, error) {
	return "", fmt.Errorf("%w, as this program was built without cgo", ErrNoRuntime)
}

type session struct{}

func newSession([]byte, []string, []string) (*session, error) { return nil, ErrNoRuntime }

func (*session) run(array[float32], array[bool]) (logits, values array[float32], err error) {
	return logits, values, ErrNoRuntime
}

func (*session) runValue(array[int64]) (values array[float32], err error) {
	return values, ErrNoRuntime
}
