//go:build cgo

package main

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/parallel"
)

// gamesInRange is enough quick work to repay a goroutine.
const gamesInRange = 256

// snapshot copies the games whose numbers an array of int has, and gives a handle for one load.
// As the two requests take their turns apart, two sessions cannot wait for each other.
func (s *session) snapshot(r request) (any, error) {
	snapshot, err := s.vector.Snapshot(cast[int](r.array))
	if err != nil {
		return nil, err
	}
	return register(snapshot), nil
}

// load is Vector.Load, for the snapshot Kept and an array of seeds. Games that were
// never dealt go on with deals of the train split.
func (s *session) load(r request) (any, error) {
	snapshot, err := find[env.Snapshot](r.Kept)
	if err != nil {
		return nil, err
	}
	open.Delete(r.Kept)
	load := func(vector *env.Vector) error { return vector.Load(snapshot, cast[uint64](r.array), r.batch()) }
	if s.vector == nil {
		return nil, s.replaceVector(env.Train.Deals(0, endless), load)
	}
	return nil, load(s.vector)
}

// critic gives each table's observation in the game Name, which is this one with every card shown.
func (s *session) critic(r request) (_ any, err error) {
	if s.open == nil {
		if s.open, err = games.Parse(r.Name); err != nil {
			return nil, err
		}
	}
	size := s.open.Spec().ObservationSize()
	reply := make([]byte, size*s.Games)
	return reply, parallel.Ranges(s.ctx, s.Games, s.Workers, gamesInRange, func(low, high int) error {
		state, view := s.open.NewState(), s.open.NewView()
		for i := low; i < high; i++ {
			if err := state.Reset(s.game.(env.Positioner).Position(s.vector.State(i))); err != nil {
				return err
			}
			state.ViewInto(view)
			view.Encode(reply[size*i:])
		}
		return nil
	})
}
