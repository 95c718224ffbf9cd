//go:build !cgo

package onnx

import "fmt"

func start() (string, error) {
	return "", fmt.Errorf("%w, as this program was built without cgo", ErrNoRuntime)
}

type session struct{}

func newSession([]byte, []string, []string) (*session, error) { return nil, ErrNoRuntime }

func (*session) run(...any) ([]array[float32], error) { return nil, ErrNoRuntime }
