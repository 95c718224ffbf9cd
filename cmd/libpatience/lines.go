//go:build cgo

package main

// #include "patience.h"
import "C"

import (
	"encoding/binary"
	"encoding/json"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

//export patience_list_lines
func patience_list_lines(handle C.uint64_t, choices *C.int64_t, count C.size_t, batch *C.patience_batch, lines *C.patience_lines, reply *C.patience_reply) C.int {
	return fill(handle, batch, reply, func(s *session, b *env.Batch) (err error) {
		switch {
		case s.vector == nil:
			return errNotDealt
		case lines == nil:
			return usage.Errorf("the pointer for the lines is NULL")
		case s.lines == nil || s.lines.Vector != s.vector:
			if s.lines, err = env.NewLineVector(s.vector, s.Listing, s.Workers); err != nil {
				return err
			}
		}
		if choices != nil {
			if err := s.lines.Step(borrow[int64](choices, count), b); err != nil {
				return err
			}
		}
		lines.count = C.size_t(s.lines.Write(env.Lines{
			Inputs: borrow[int32](lines.inputs, lines.room*lines.size), Games: borrow[int32](lines.games, lines.room),
			Rewards: borrow[float32](lines.rewards, lines.room), Final: borrow[bool](lines.is_final, lines.room),
		}, lines.of_outcomes != 0))
		return nil
	})
}

// inputSet describes the inputs of the game's afterstates, once it is sure that the games' lines fit in memory.
func (s *session) inputSet(arguments) ([]byte, error) {
	afterstates, err := env.FindAfterstates(s.game)
	if err == nil {
		err = s.Check(afterstates.InputSet, s.Games)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(afterstates.InputSet)
}

// outcomes gives four int32 for each outcome of the lines Choices: the place of its choice, and its cards.
func (s *session) outcomes(args arguments) ([]byte, error) {
	if s.lines == nil || s.lines.Vector != s.vector {
		return nil, usage.Errorf("the games' lines have not been listed")
	}
	outcomes, err := s.lines.Outcomes(args.Choices, args.Seed)
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, outcomes)
}
