//go:build cgo

// Libpatience is the games as a C shared library, for the Python package and
// other languages. patience.h describes its functions.
package main

// #include <stdlib.h>
// #include "patience.h"
import "C"

import (
	"encoding/json"
	"errors"
	"unsafe"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/usage"
)

func main() {}

//export patience_open
func patience_open(options *C.char, handle *C.uint64_t, reply *C.patience_reply) C.int {
	return answer(reply, func() ([]byte, error) {
		if handle == nil {
			return nil, usage.Errorf("the pointer for the handle is NULL")
		}
		s, err := newSession(C.GoString(options))
		if err != nil {
			return nil, err
		}
		*handle = C.uint64_t(register(s))
		if s.Like != 0 {
			return nil, nil
		}
		return json.Marshal(s.spec)
	})
}

//export patience_close
func patience_close(handle C.uint64_t, reply *C.patience_reply) C.int {
	return answer(reply, func() ([]byte, error) { return nil, unregister(uint64(handle)) })
}

//export patience_deal
func patience_deal(handle C.uint64_t, deals *C.char, batch *C.patience_batch, reply *C.patience_reply) C.int {
	return fill(handle, batch, reply, func(s *session, b *env.Batch) error { return s.deal(C.GoString(deals), b) })
}

//export patience_restart
func patience_restart(handle C.uint64_t, chosen *C.uint8_t, count C.size_t, batch *C.patience_batch, reply *C.patience_reply) C.int {
	return fill(handle, batch, reply, func(s *session, b *env.Batch) error { return s.restart(borrow[uint8](chosen, count), b) })
}

//export patience_step
func patience_step(handle C.uint64_t, actions *C.int64_t, count C.size_t, batch *C.patience_batch, reply *C.patience_reply) C.int {
	return fill(handle, batch, reply, func(s *session, b *env.Batch) error { return s.step(borrow[int64](actions, count), b) })
}

//export patience_copy
func patience_copy(handle, source C.uint64_t, games *C.int64_t, seeds *C.uint64_t, count C.size_t, batch *C.patience_batch, reply *C.patience_reply) C.int {
	// The two sessions take their turns one after the other, so two copies cannot wait for each other.
	var snapshot env.Snapshot
	status := use(source, reply, func(s *session) (err error) {
		snapshot, err = s.snapshot(borrow[int64](games, count))
		return err
	})
	if status != C.PATIENCE_OK {
		return status
	}
	return fill(handle, batch, reply, func(s *session, b *env.Batch) error { return s.load(snapshot, borrow[uint64](seeds, count), b) })
}

//export patience_masks
func patience_masks(handle C.uint64_t, masks *C.uint8_t, count C.size_t, reply *C.patience_reply) C.int {
	return use(handle, reply, func(s *session) error { return s.masks(borrow[uint8](masks, count)) })
}

//export patience_deal_numbers
func patience_deal_numbers(handle C.uint64_t, numbers *C.int64_t, count C.size_t, reply *C.patience_reply) C.int {
	return use(handle, reply, func(s *session) error { return s.dealNumbers(borrow[int64](numbers, count)) })
}

//export patience_request
func patience_request(handle C.uint64_t, name, arguments *C.char, reply *C.patience_reply) C.int {
	return answer(reply, func() (data []byte, err error) {
		err = withSession(uint64(handle), func(s *session) error {
			data, err = s.request(C.GoString(name), C.GoString(arguments))
			return err
		})
		return data, err
	})
}

//export patience_free
func patience_free(data *C.char) { C.free(unsafe.Pointer(data)) }

// answer turns a result, an error or a panic into a status and a reply.
func answer(reply *C.patience_reply, do func() ([]byte, error)) C.int {
	data, err := recovering(do)
	if err != nil {
		data = []byte(plaintext.Lines(err.Error()))
	}
	if reply != nil {
		if *reply = (C.patience_reply{}); len(data) > 0 {
			size := C.size_t(len(data))
			*reply = C.patience_reply{data: (*C.char)(C.malloc(size + 1)), size: size}
			text := borrow[byte](reply.data, size+1)
			text[copy(text, data)] = 0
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

func recovering(do func() ([]byte, error)) (data []byte, err error) {
	defer parallel.Recover(&err)
	return do()
}

// use answers with nothing but what goes wrong in a handle's session.
func use(handle C.uint64_t, reply *C.patience_reply, do func(*session) error) C.int {
	return answer(reply, func() ([]byte, error) { return nil, withSession(uint64(handle), do) })
}

// fill lends the caller's buffers to a function that writes a batch.
func fill(handle C.uint64_t, c *C.patience_batch, reply *C.patience_reply, write func(*session, *env.Batch) error) C.int {
	return use(handle, reply, func(s *session) error {
		n, cells, actions := C.size_t(s.Games), C.size_t(s.spec.ObservationSize()), C.size_t(s.spec.MaskSize())
		if c == nil || c.games != n || c.cells != cells || c.actions != actions {
			return usage.Errorf("the batch is not for %d games of %d cells and %d actions", n, cells, actions)
		}
		b := &env.Batch{
			Masks: borrow[uint8](c.masks, n*actions), Rewards: borrow[float32](c.rewards, n),
			Terminated: borrow[bool](c.terminated, n), Truncated: borrow[bool](c.truncated, n),
			Won: borrow[bool](c.won, n), Illegal: borrow[bool](c.illegal, n),
			FinalMasks: borrow[uint8](c.final_masks, n*actions), HasFinal: borrow[bool](c.has_final, n),
		}
		now, final := (*byte)(c.observations), (*byte)(c.final_observations)
		if c.floats != 0 {
			b.Floats, b.FinalFloats = borrow[float32](now, n*cells), borrow[float32](final, n*cells)
		} else {
			b.Observations, b.FinalObservations = borrow[uint8](now, n*cells), borrow[uint8](final, n*cells)
		}
		return write(s, b)
	})
}

// borrow views C memory as a slice, which is empty for NULL.
func borrow[To, From any](first *From, count C.size_t) []To {
	if first == nil {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(first)), count)
}
