package seen

import "testing"

func TestTableAgreesWithAMap(t *testing.T) {
	type position struct {
		key uint64
		tag uint32
	}
	var table Table
	// More rounds than stamps, and one round that outgrows two sizes.
	for round := range lastStamp + 10 {
		table.Reset()
		want, size := map[position]uint32{}, 20
		if round == 3 {
			size = 30000
		}
		random := Jitter(round + 1)
		for range size {
			p := position{uint64(random.Next(1024)) << 50, uint32(random.Next(16)) << 20}
			entry := table.Find(p.key, p.tag)
			if entry.Value() != want[p] {
				t.Fatalf("round %d: %v holds %d, want %d", round, p, entry.Value(), want[p])
			}
			want[p] = valueMask - uint32(random.Next(1024))
			entry.Set(want[p])
		}
	}
}

func TestFullTableForgetsInsteadOfGrowing(t *testing.T) {
	table := Table{Small: true}
	table.Reset()
	size := uint64(1) << levelBits[largest-1]
	for key := range size {
		table.Find(key, 0).Set(1)
	}
	if first, last := table.Find(0, 0).Value(), table.Find(size-1, 0).Value(); first != 0 || last != 1 || uint64(len(table.entries)) != size {
		t.Errorf("the first key holds %d and the last %d, in %d entries", first, last, len(table.entries))
	}
}

func TestStopEndsASearch(t *testing.T) {
	stop := make(chan struct{})
	close(stop)
	var b Budget
	b.Reset(1<<40, stop)
	outcome := b.Restart(100, func(uint64) Outcome {
		for b.Spend() {
		}
		return Stopped
	})
	if outcome != Stopped || b.Used > pollEvery {
		t.Errorf("got %v after %d states", outcome, b.Used)
	}
}
