package seen

// Most searches need only a table's small levels. The few that need more take
// turns at a fixed number of larger arrays, so that many workers need no more
// memory than a few, and every search still goes exactly as it would alone.
const (
	mediumLevel = 3
	largeLevel  = 4
	// The most that one solver's four tables take at those levels, and above.
	mediumBytes = 32 << 20
	largeBytes  = 384 << 20
)

// Memory is the larger arrays, which the solvers of one job share.
type Memory struct{ medium, large chan *shelf }

// shelf is the arrays of one turn, by level.
type shelf [len(levelBits)][][]Entry

// NewMemory returns arrays of about so many bytes in all, and enough for one search.
func NewMemory(bytes int64) *Memory {
	fill := func(turns int64) chan *shelf {
		shelves := make(chan *shelf, min(max(turns, 1), 1024))
		for range cap(shelves) {
			shelves <- new(shelf)
		}
		return shelves
	}
	return &Memory{medium: fill(bytes / 4 / mediumBytes), large: fill(bytes / 4 * 3 / largeBytes)}
}

// Lease is what one solver has of a Memory. The zero value allocates freely.
type Lease struct {
	Memory        *Memory
	medium, large *shelf
	tables        []*Table
}

// Add makes a table take its larger arrays from the lease.
func (l *Lease) Add(t *Table) {
	t.lease = l
	l.tables = append(l.tables, t)
}

func (l *Lease) isShared() bool { return l != nil && l.Memory != nil }

// array returns an empty array for a level, and may wait for its turn. A
// solver always has its medium turn before its large one, so none waits for ever.
func (l *Lease) array(level int) []Entry {
	if !l.isShared() || level < mediumLevel {
		return make([]Entry, 1<<levelBits[level])
	}
	held, turns := &l.medium, l.Memory.medium
	if level >= largeLevel {
		held, turns = &l.large, l.Memory.large
	}
	if *held == nil {
		*held = <-turns
	}
	spare := &(*held)[level]
	if len(*spare) == 0 {
		return make([]Entry, 1<<levelBits[level])
	}
	entries := (*spare)[len(*spare)-1]
	*spare = (*spare)[:len(*spare)-1]
	clear(entries)
	return entries
}

// Release empties the tables, and gives up any turns.
func (l *Lease) Release() {
	if l.medium == nil {
		return
	}
	for _, t := range l.tables {
		for index := mediumLevel; index < len(t.levels); index++ {
			held := l.medium
			if index >= largeLevel {
				held = l.large
			}
			if entries := t.levels[index].entries; entries != nil {
				held[index] = append(held[index], entries)
				t.levels[index] = level{}
			}
		}
		t.Reset()
	}
	if l.large != nil {
		l.Memory.large <- l.large
	}
	l.Memory.medium <- l.medium
	l.medium, l.large = nil, nil
}
