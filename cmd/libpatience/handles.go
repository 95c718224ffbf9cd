//go:build cgo

package main

import (
	"sync"
	"sync/atomic"

	"github.com/patience-rl/patience/internal/usage"
)

// Handles are never reused, so a stale one is an error and not another's games.
var (
	sessions   sync.Map
	lastHandle atomic.Uint64
)

func register(s *session) uint64 {
	handle := lastHandle.Add(1)
	sessions.Store(handle, s)
	return handle
}

func unregister(handle uint64) error {
	s, found := sessions.LoadAndDelete(handle)
	if !found {
		return notOpen(handle)
	}
	s.(*session).cancel()
	return nil
}

func withSession(handle uint64, do func(*session) error) error {
	value, found := sessions.Load(handle)
	if !found {
		return notOpen(handle)
	}
	s := value.(*session)
	s.turn.Lock()
	defer s.turn.Unlock()
	return do(s)
}

func notOpen(handle uint64) error {
	return usage.Errorf("handle %d is not open: its environment is closed, or never was made", handle)
}
