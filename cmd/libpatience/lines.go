//go:build cgo

package main

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// inputSet describes the inputs of the game's afterstates, once it is sure that the games' lines fit in memory.
func (s *session) inputSet(request) (any, error) {
	afterstates, err := env.FindAfterstates(s.game)
	if err != nil {
		return nil, err
	}
	return afterstates.InputSet, s.Check(afterstates.InputSet, s.Games)
}

// listLines plays a line in each game, if an array of int64 has their places among all, and
// writes the next lines. Do not mix it with the requests that take single actions.
func (s *session) listLines(r request) (_ any, err error) {
	if s.lines == nil {
		if s.lines, err = env.NewLineVector(s.vector, s.Listing, s.Workers); err != nil {
			return nil, err
		}
	}
	if r.array != nil {
		if err := s.lines.Step(cast[int64](r.array), r.batch()); err != nil {
			return nil, err
		}
	}
	return nil, r.writeLines(s.lines, false)
}

func onceListed(do handler) handler {
	return func(s *session, r request) (any, error) {
		if s.lines == nil {
			return nil, usage.Errorf("the games' lines have not been listed")
		}
		return do(s, r)
	}
}

// outcomes gives four int32 for each outcome of the lines in an array of int64: the place of its choice, and its cards.
func (s *session) outcomes(r request) (any, error) {
	outcomes, err := s.lines.Outcomes(cast[int64](r.array), r.Seed)
	return cast[byte](outcomes), err
}

// outcomeLines writes the lines that follow the latest outcomes.
func (s *session) outcomeLines(r request) (any, error) { return nil, r.writeLines(s.lines, true) }
