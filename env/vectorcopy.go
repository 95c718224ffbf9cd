package env

import (
	"cmp"
	"slices"

	"github.com/patience-rl/patience/internal/usage"
)

// Snapshot is some games of a Vector as they stood, for Vector.Load.
type Snapshot struct {
	id    string
	games []*slot
	// firsts has, for each, where its run of copies of one game begins.
	firsts []int
}

// Snapshot copies the games of those numbers, in that order. A number may repeat, or be GoOn.
func (v *Vector) Snapshot(games []int) (Snapshot, error) {
	if !v.started {
		return Snapshot{}, usage.Errorf("the games have not been dealt; reset them first")
	}
	snapshot, copies := Snapshot{v.spec.ID, make([]*slot, len(games)), make([]int, len(games))}, make([]*slot, len(v.slots))
	for k, i := range games {
		snapshot.firsts[k] = k
		if i == GoOn {
			continue
		}
		if k > 0 && games[k-1] == i {
			snapshot.firsts[k] = snapshot.firsts[k-1]
		}
		if i < 0 || i >= len(v.slots) {
			return Snapshot{}, usage.Errorf("there is no game %d; want a number from 0 to %d", i, len(v.slots)-1)
		}
		if copies[i] == nil {
			copied := v.slots[i]
			copied.state, copied.past = v.game.NewState(), slices.Clone(copied.past)
			copied.state.CopyFrom(v.slots[i].state)
			copies[i] = &copied
		}
		snapshot.games[k] = copies[i]
	}
	return snapshot, nil
}

// Load puts a snapshot's i-th game in place of the i-th, unless that is GoOn, and
// writes every game's row. With seeds, each game's unseen cards are drawn afresh,
// and depend on its view and its seed alone. Later deals follow as they would have.
func (v *Vector) Load(snapshot Snapshot, seeds []uint64, batch *Batch) error {
	n := len(v.slots)
	switch {
	case snapshot.id != v.spec.ID:
		return usage.Mismatchf("the games are of %.120s, want %s", snapshot.id, v.spec.Name)
	case len(snapshot.games) != n || seeds != nil && len(seeds) != n:
		return usage.Errorf("got %d games and %d seeds for a vector of %d", len(snapshot.games), len(seeds), n)
	case !v.started && slices.Contains(snapshot.games, nil):
		return usage.Errorf("the games have not been dealt; reset them first")
	}
	if err := v.prepare(batch); err != nil {
		return err
	}
	err := v.run(v.eachBlock(func(b *block) error {
		v.loadBlock(b, snapshot, seeds)
		v.clearRows(b, batch)
		for i := b.low; i < b.high; i++ {
			batch.report(i, 0, v.slots[i].status)
			if snapshot.firsts[i] == i {
				v.observe(b, i, batch)
			}
		}
		return nil
	}))
	v.started = true
	return cmp.Or(err, v.run(v.eachBlock(func(b *block) error {
		for i := b.low; i < b.high; i++ {
			v.showAs(snapshot.firsts[i], i, batch)
		}
		return nil
	})))
}

func (v *Vector) loadBlock(b *block, snapshot Snapshot, seeds []uint64) {
	rng := new(Rand)
	for i := b.low; i < b.high; i++ {
		from, to := snapshot.games[i], &v.slots[i]
		if from == nil {
			continue
		}
		if !v.started {
			v.moveTo(to, i)
		}
		if seeds == nil {
			to.state.CopyFrom(from.state)
		} else {
			from.state.ViewInto(b.view)
			*rng = NewRand(seeds[i])
			b.view.SampleInto(to.state, rng)
		}
		to.status, to.steps, to.ignored, to.isCopy = from.status, from.steps, from.ignored, true
		if v.KeepActions {
			to.past = append(to.past[:0], from.past...)
		}
	}
}

// showAs gives the i-th game the rows of one that looks the same, which spares observing it.
func (v *Vector) showAs(first, i int, batch *Batch) {
	if first == i {
		return
	}
	slot := &v.slots[i]
	slot.legal, slot.lowLegal = append(slot.legal[:0], v.slots[first].legal...), v.slots[first].lowLegal
	copyRow(batch.Observations, first, i, v.cells)
	copyRow(batch.Floats, first, i, v.cells)
	copyRow(batch.Masks, first, i, v.choices)
}

// copyRow leaves alone a buffer that is not in use.
func copyRow[T any](rows []T, from, to, width int) {
	if rows != nil {
		copy(rows[to*width:], rows[from*width:][:width])
	}
}

// IsCopy reports whether the i-th game came from Load, and so is not the deal that Episode names.
func (v *Vector) IsCopy(i int) bool { return v.slots[i].isCopy }
