package seen

// Outcome is how a search ended.
type Outcome uint8

// The outcomes.
const (
	Stopped Outcome = iota // the budget ran out
	Won
	Lost
)

// pollEvery is the number of states between two looks at the stop channel.
const pollEvery = 1 << 16

// Budget counts the states that a search visits.
type Budget struct {
	// Used is the number of states so far.
	Used int64
	// Used may reach pause freely, end in this attempt, and limit in all.
	pause, end, limit int64
	stop              <-chan struct{}
}

// Reset allows so many states, or fewer if stop, which may be nil, is closed.
func (b *Budget) Reset(states int64, stop <-chan struct{}) {
	*b = Budget{pause: min(states, pollEvery), end: states, limit: states, stop: stop}
}

// Limit returns the states that were allowed.
func (b *Budget) Limit() int64 { return b.limit }

// Spend counts a state, or reports that the search must stop.
func (b *Budget) Spend() bool {
	if b.Used >= b.pause && !b.resume() {
		return false
	}
	b.Used++
	return true
}

func (b *Budget) resume() bool {
	select {
	case <-b.stop:
		b.end, b.limit = b.Used, b.Used
	default:
	}
	b.pause = min(b.end, b.Used+pollEvery)
	return b.Used < b.end
}

// Restart calls run with a growing share of the budget until it decides. A
// depth-first search can waste any time under one early mistake. One that
// starts again in another order escapes, and gives up little if it keeps the
// losses that it has proved.
func (b *Budget) Restart(first int64, run func(attempt uint64) Outcome) Outcome {
	for attempt, size := uint64(0), first; ; attempt, size = attempt+1, size+size/8 {
		outer := b.Narrow(size)
		outcome := run(attempt)
		b.Widen(outer)
		if outcome != Stopped || b.Used >= b.end {
			return outcome
		}
	}
}

// Narrow allows at most so many more states, until Widen is given its result.
func (b *Budget) Narrow(states int64) (outer int64) {
	outer = b.end
	b.end = b.Used + min(states, b.end-b.Used)
	b.pause = min(b.pause, b.end)
	return outer
}

// Widen undoes Narrow.
func (b *Budget) Widen(outer int64) { b.end = min(outer, b.limit) }

// Jitter is a repeatable source of small changes to a search's order. The zero
// value changes nothing.
type Jitter uint64

// Next returns a number from 0 up to, but not including, size.
func (j *Jitter) Next(size int32) int32 {
	if *j == 0 {
		return 0
	}
	*j = *j*6364136223846793005 + 1442695040888963407
	return int32(*j>>54) * size >> 10
}
