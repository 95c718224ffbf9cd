//go:build cgo

// Libpatience is the games as a C shared library, for the Python package and
// other languages. Start at patience.h, and then at the table in requests.go.
package main

// #include <stdlib.h>
// #include "patience.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/usage"
)

func main() {}

//export patience_request
func patience_request(handle C.uint64_t, name, arguments *C.char, array unsafe.Pointer, size C.size_t, batch *C.patience_batch, reply *C.patience_reply) C.int {
	data, err := encoded(func() (any, error) {
		return serve(uint64(handle), C.GoString(name), C.GoString(arguments), lent{borrow[byte]((*byte)(array), size), batch})
	})
	if err != nil {
		data = []byte(plaintext.Lines(err.Error()))
	}
	if reply != nil {
		*reply = C.patience_reply{size: C.size_t(len(data))}
		if len(data) > 0 {
			reply.data = (*C.char)(C.CBytes(data))
		}
	}
	switch {
	case err == nil:
		return C.PATIENCE_OK
	case errors.Is(err, env.ErrIllegalAction):
		return C.PATIENCE_ILLEGAL_ACTION
	case usage.Is(err):
		return C.PATIENCE_BAD_INPUT
	}
	return C.PATIENCE_FAILED
}

//export patience_free
func patience_free(data *C.char) { C.free(unsafe.Pointer(data)) }

// lent is the caller's memory, which lasts until its request returns.
type lent struct {
	array   []byte
	buffers *C.patience_batch
}

// batch views the buffers for the games. The vector refuses any that do not fit it, and nil.
func (l lent) batch() *env.Batch {
	c := l.buffers
	if c == nil {
		return nil
	}
	n := c.games
	b := &env.Batch{
		Masks: borrow[uint8](c.masks, n*c.actions), Rewards: borrow[float32](c.rewards, n),
		Terminated: borrow[bool](c.terminated, n), Truncated: borrow[bool](c.truncated, n),
		Won: borrow[bool](c.won, n), Illegal: borrow[bool](c.illegal, n),
		FinalMasks: borrow[uint8](c.final_masks, n*c.actions), HasFinal: borrow[bool](c.has_final, n),
	}
	now, final := (*byte)(c.observations), (*byte)(c.final_observations)
	if c.floats != 0 {
		b.Floats, b.FinalFloats = borrow[float32](now, n*c.cells), borrow[float32](final, n*c.cells)
	} else {
		b.Observations, b.FinalObservations = borrow[uint8](now, n*c.cells), borrow[uint8](final, n*c.cells)
	}
	return b
}

// writeLines writes the games' lines, or those of the latest outcomes.
func (l lent) writeLines(vector *env.LineVector, ofOutcomes bool) error {
	c := l.buffers
	if c == nil {
		return usage.Errorf("want a batch for the lines")
	}
	c.lines = C.size_t(vector.Write(env.Lines{
		Inputs: borrow[int32](c.line_inputs, c.room*c.line_size), Games: borrow[int32](c.line_games, c.room),
		Rewards: borrow[float32](c.line_rewards, c.room), Final: borrow[bool](c.line_final, c.room),
	}, ofOutcomes))
	return nil
}

// borrow views C memory as a slice, which is nil for NULL.
func borrow[To, From any](first *From, count C.size_t) []To {
	if first == nil {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(first)), count)
}

// cast views bytes as numbers in the machine's order, or numbers as bytes.
func cast[To, From any](from []From) []To {
	count := uintptr(len(from)) * unsafe.Sizeof(*new(From)) / unsafe.Sizeof(*new(To))
	return borrow[To](unsafe.SliceData(from), C.size_t(count))
}
