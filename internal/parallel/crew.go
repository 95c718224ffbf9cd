package parallel

import (
	"sync/atomic"
	"time"
)

// Crew does the same numbered tasks round after round, where a round takes
// microseconds and so cannot wait for a sleeping core to wake. The caller
// starts at once, and takes over the tasks of helpers that come late. A round
// allocates nothing, and a Crew needs no closing: idle helpers end.
type Crew struct {
	claims  []paddedCount // the last round in which each task was taken
	helpers []helper
	task    func(int)
	done    chan struct{}

	round, left paddedCount
}

// paddedCount keeps its neighbours off its pair of cache lines.
type paddedCount struct {
	_ [120]byte
	atomic.Int64
}

type helper struct {
	awake atomic.Bool
	run   func()
}

// linger is how long a goroutine spins for more work before it gives up its core.
const linger = 100 * time.Microsecond

// NewCrew returns a Crew for tasks 0 to count-1, with at least one worker.
func NewCrew(count, workers int) *Crew {
	c := &Crew{claims: make([]paddedCount, count), helpers: make([]helper, workers-1), done: make(chan struct{}, 1)}
	for i := range c.helpers {
		c.helpers[i].run = func() { c.help(i + 1) }
	}
	return c
}

// Run calls task once for each number, and returns when all calls have.
func (c *Crew) Run(task func(int)) {
	if len(c.helpers) == 0 || len(c.claims) == 0 {
		for i := range c.claims {
			task(i)
		}
		return
	}
	c.task = task
	c.left.Store(int64(len(c.claims)))
	round := c.round.Add(1)
	for i := range c.helpers {
		if h := &c.helpers[i]; !h.awake.Load() {
			h.awake.Store(true)
			go h.run()
		}
	}
	c.sweep(0, round)
	spinUntil(func() bool { return len(c.done) > 0 })
	<-c.done
}

func (c *Crew) help(worker int) {
	for round := int64(0); spinUntil(func() bool { return c.round.Load() != round }); {
		round = c.round.Load()
		c.sweep(worker, round)
	}
	c.helpers[worker-1].awake.Store(false)
}

// sweep takes the worker's own range first, whose data is in its cache, and
// then what is left of the others', from their far ends.
func (c *Crew) sweep(worker int, round int64) {
	count, workers := len(c.claims), len(c.helpers)+1
	var finished int64
	take := func(i int) bool {
		if claim := &c.claims[i]; claim.Load() != round-1 || !claim.CompareAndSwap(round-1, round) {
			return false
		}
		c.task(i)
		finished++
		return true
	}
	for i := count * worker / workers; i < count*(worker+1)/workers; i++ {
		take(i)
	}
	for offset := 1; offset < workers; offset++ {
		other := (worker + offset) % workers
		// Whoever holds a task of this range will also go on through it.
		for i := count*(other+1)/workers - 1; i >= count*other/workers && take(i); {
			i--
		}
	}
	if finished > 0 && c.left.Add(-finished) == 0 {
		c.done <- struct{}{}
	}
}

// spinUntil reports whether ready came true within linger.
func spinUntil(ready func() bool) bool {
	if ready() {
		return true
	}
	for began := time.Now(); time.Since(began) < linger; {
		if ready() {
			return true
		}
	}
	return false
}
