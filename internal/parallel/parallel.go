// Package parallel spreads numbered work over goroutines and hands the
// results back in order, so that they do not depend on the number of workers.
// Start at [Job]. A [Crew] is for rounds too short to start goroutines for.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"
)

// Job describes work on the items 0 to Count-1.
type Job[T any] struct {
	Count int
	// Workers is the number of goroutines; 0 means one for each core.
	Workers int
	// Chunk is the number of items in each range. With 0, ranges grow until
	// they take a few milliseconds, which suits items of unknown cost.
	Chunk int
	// Ahead is how many ranges each worker may run ahead of Consume. The
	// default, 64, rides out a slow item; lower it for large results.
	Ahead int
	// NewWorker is called at most once for each goroutine, and returns the function
	// that works on the items from low up to high.
	NewWorker func() func(low, high int) (T, error)
	// Consume gets each range's result in order, on the caller's goroutine.
	Consume func(T) error
	// Stop, if set, is called when Run ends, to cut short any ranges that are still under way.
	Stop func()
}

const (
	chunkTime = 4 * time.Millisecond
	maxChunk  = 4096
)

// Recover, when deferred, turns a panic into an error that holds the stack. A
// worker's panic would otherwise end the process, out of its caller's reach.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		*err = fmt.Errorf("panic: %w\n\n%s", cause, debug.Stack())
	default:
		*err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
	}
}

// Workers turns 0 into the number of cores.
func Workers(asked int) int {
	if asked > 0 {
		return asked
	}
	return runtime.GOMAXPROCS(0)
}

type outcome[T any] struct {
	result T
	err    error
}

// queue deals out ranges, and lines their outcomes up in the same order.
type queue[T any] struct {
	mutex   sync.Mutex
	next    int
	count   int
	pending chan chan outcome[T]
}

func (q *queue[T]) take(ctx context.Context, size int) (low, high int, done chan outcome[T]) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.next == q.count || ctx.Err() != nil {
		return 0, 0, nil
	}
	done = make(chan outcome[T], 1)
	select {
	case q.pending <- done:
	case <-ctx.Done():
		return 0, 0, nil
	}
	low = q.next
	q.next += min(size, q.count-low)
	return low, q.next, done
}

// Run does the job. It stops at the first error, or when ctx ends, and
// returns once every worker has finished its range.
func (j Job[T]) Run(ctx context.Context) error {
	workers := min(Workers(j.Workers), max(j.Count, 0))
	q := &queue[T]{count: j.Count, pending: make(chan chan outcome[T], workers*cmp.Or(j.Ahead, 64))}
	var group sync.WaitGroup
	defer group.Wait()
	running, stop := context.WithCancel(ctx)
	defer stop()
	if j.Stop != nil {
		defer j.Stop()
	}
	for range workers {
		group.Go(func() { j.work(running, q) })
	}
	go func() {
		group.Wait()
		close(q.pending)
	}()
	for done := range q.pending {
		got := <-done
		if got.err != nil {
			return got.err
		}
		if err := j.Consume(got.result); err != nil {
			return err
		}
	}
	if q.next < q.count {
		return context.Cause(ctx)
	}
	return nil
}

func (j Job[T]) work(ctx context.Context, q *queue[T]) {
	var work func(low, high int) (T, error)
	do := func(low, high int) (_ T, err error) {
		defer Recover(&err)
		if work == nil {
			work = j.NewWorker()
		}
		return work(low, high)
	}
	size := max(j.Chunk, 1)
	for {
		low, high, done := q.take(ctx, size)
		if done == nil {
			return
		}
		began := time.Now()
		result, err := do(low, high)
		done <- outcome[T]{result, err}
		if j.Chunk > 0 {
			continue
		}
		if took := time.Since(began); took < chunkTime {
			size = min(2*size, maxChunk)
		} else if took > 4*chunkTime {
			size = max(size/2, 1)
		}
	}
}
