//go:build cgo

package main

import (
	"sync"
	"sync/atomic"

	"github.com/patience-rl/patience/internal/usage"
)

// Handles are never reused, so a stale one is an error and not another's games.
var (
	// open holds a *session, or a list of deals, for each handle.
	open       sync.Map
	lastHandle atomic.Uint64
)

func register(value any) uint64 {
	handle := lastHandle.Add(1)
	open.Store(handle, value)
	return handle
}

func unregister(handle uint64) error {
	value, found := open.LoadAndDelete(handle)
	if !found {
		return notOpen(handle)
	}
	if s, ok := value.(*session); ok {
		s.cancel()
	}
	return nil
}

func withSession(handle uint64, do func(*session) error) error {
	value, _ := open.Load(handle)
	s, found := value.(*session)
	if !found {
		return notOpen(handle)
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	return do(s)
}

func notOpen(handle uint64) error {
	return usage.Errorf("handle %d is not open: its environment is closed, or never was made", handle)
}
