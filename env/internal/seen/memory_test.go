package seen

import (
	"sync"
	"testing"
)

// Each solver fills a table up to a large array, which it must then have to itself.
func TestSolversTakeTurnsAtTheSameArrays(t *testing.T) {
	const keys = 1 << 19
	memory := NewMemory(1)
	var solvers sync.WaitGroup
	var arrays [4]*Entry
	for solver := range arrays {
		solvers.Go(func() {
			lease, table := Lease{Memory: memory}, Table{}
			lease.Add(&table)
			table.Reset()
			defer lease.Release()
			for key := range uint64(keys) {
				if entry := table.Find(key, 0); entry.Value() == 0 {
					entry.Set(uint32(solver) + 1)
				}
			}
			for key := uint64(0); key < keys; key += 101 {
				if got := table.Find(key, 0).Value(); got != uint32(solver)+1 {
					t.Errorf("solver %d finds %d under key %d", solver, got, key)
					return
				}
			}
			if table.current == largeLevel {
				arrays[solver] = &table.entries[0]
			}
		})
	}
	solvers.Wait()
	for _, array := range arrays {
		if array == nil || array != arrays[0] {
			t.Fatal("the solvers did not share one large array")
		}
	}
}
