//go:build cgo

package main

import (
	"sync"
	"sync/atomic"

	"github.com/patience-rl/patience/internal/usage"
)

// Handles are never reused, so a stale one is an error and not another's games.
var (
	// open holds a *session, a list of deals or a snapshot for each handle.
	open       sync.Map
	lastHandle atomic.Uint64
)

func register(value any) uint64 {
	handle := lastHandle.Add(1)
	open.Store(handle, value)
	return handle
}

func find[T any](handle uint64) (T, error) {
	stored, _ := open.Load(handle)
	value, found := stored.(T)
	if !found {
		return value, usage.Errorf("handle %d is not open: its environment is closed, or never was made", handle)
	}
	return value, nil
}

// unregister also stops a call that is in progress on another thread.
func unregister(handle uint64) error {
	value, err := find[any](handle)
	if s, ok := value.(*session); ok {
		s.cancel()
	}
	open.Delete(handle)
	return err
}
