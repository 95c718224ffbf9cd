// Package seen holds what the searches of both games share: a table of the
// positions met so far, the count of work left, and the three verdicts.
// Start at [Table] and [Budget].
package seen

import "math/bits"

// Bits of an entry that are the caller's. The rest hold the generation.
const (
	TagBits   = 24
	valueBits = 30

	tagMask   = 1<<TagBits - 1
	valueMask = 1<<valueBits - 1
	stampAt   = TagBits + valueBits
	lastStamp = 1<<(64-stampAt) - 1
)

// levelBits are the table's sizes, as powers of two. The first fits the
// fastest cache, and all together take 169 MiB.
var levelBits = [...]uint{10, 13, 16, 19, 21, 23}

const largest = len(levelBits) - 1

// Entry holds a whole position, not a hash of it, so two never get confused.
type Entry struct {
	key  uint64
	rest uint64 // stamp, value, tag
}

// Value returns what was last set, or 0 for a new entry.
func (e *Entry) Value() uint32 { return uint32(e.rest>>TagBits) & valueMask }

// Set stores a value of at most valueBits bits.
func (e *Entry) Set(value uint32) {
	e.rest = e.rest&^(valueMask<<TagBits) | uint64(value)<<TagBits
}

// level is an open-addressed array. Entries of an older stamp count as empty.
type level struct {
	entries []Entry
	stamp   uint64
}

// Table maps positions to values. It starts small, grows on demand and keeps
// its arrays for reuse. When the largest is full it forgets everything, which
// costs a search time but not its correctness. Reset it before use.
type Table struct {
	// Small does without the largest size, which leaves 41 MiB.
	Small bool

	lease *Lease
	level
	shift   uint
	room    int
	current int
	levels  [len(levelBits)]level
}

// Reset empties the table in constant time.
func (t *Table) Reset() {
	if !t.lease.isShared() {
		t.levels[largest] = level{} // too rarely needed to keep
	}
	t.enter(0)
}

func (t *Table) enter(index int) {
	l := &t.levels[index]
	if l.entries == nil {
		l.entries = t.lease.array(index)
	}
	if l.stamp == lastStamp {
		clear(l.entries)
		l.stamp = 0
	}
	l.stamp++
	t.level, t.current, t.shift = *l, index, 64-levelBits[index]
	t.room = len(l.entries) * 5 / 8
}

// Find returns a position's entry, which it adds if need be. The entry is
// valid until the next call. The tag is TagBits more bits of the key.
func (t *Table) Find(key uint64, tag uint32) *Entry {
	if t.room == 0 {
		t.grow()
	}
	want := t.stamp<<stampAt | uint64(tag)
	high, low := bits.Mul64(key^uint64(tag)*0xd6e8feb86659fd93, 0x9e3779b97f4a7c15)
	for i := (high ^ low) * 0xbf58476d1ce4e5b9 >> (t.shift & 63); ; i = (i + 1) & uint64(len(t.entries)-1) {
		e := &t.entries[i]
		if e.rest>>stampAt != t.stamp {
			t.room--
			*e = Entry{key, want}
			return e
		}
		if e.key == key && e.rest&^(valueMask<<TagBits) == want {
			return e
		}
	}
}

func (t *Table) grow() {
	if t.current == largest || t.Small && t.current == largest-1 {
		t.enter(t.current)
		return
	}
	old := t.level
	t.enter(t.current + 1)
	for i := range old.entries {
		if e := &old.entries[i]; e.rest>>stampAt == old.stamp {
			t.Find(e.key, uint32(e.rest&tagMask)).Set(e.Value())
		}
	}
}
