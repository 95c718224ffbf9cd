package env

import (
	"slices"

	"github.com/patience-rl/patience/internal/usage"
)

// Snapshot is some games of a Vector as they stood, for Vector.Load.
type Snapshot struct {
	id string
	// games has nil for GoOn. Copies of one game share a slot.
	games []*slot
}

// Snapshot copies the games of those numbers, in that order. A number may repeat, or be GoOn.
func (v *Vector) Snapshot(games []int) (Snapshot, error) {
	if !v.started {
		return Snapshot{}, errNotDealt
	}
	snapshot := Snapshot{v.spec.ID, make([]*slot, len(games))}
	copies := make([]*slot, len(v.slots))
	for k, i := range games {
		if i == GoOn {
			continue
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
		return errNotDealt
	}
	if err := v.prepare(batch); err != nil {
		return err
	}
	err := v.run(v.eachBlock(func(b *block) error {
		v.clearRows(b, batch)
		rng := new(Rand)
		for i := b.low; i < b.high; i++ {
			from := snapshot.games[i]
			if from != nil {
				v.load(b, i, from, seeds, rng)
			}
			batch.report(i, 0, v.slots[i].status)
			if from != nil && i > b.low && from == snapshot.games[i-1] {
				v.showAsPrevious(i, batch)
			} else {
				v.observe(b, i, batch)
			}
		}
		return nil
	}))
	v.started = true
	return err
}

func (v *Vector) load(b *block, i int, from *slot, seeds []uint64, rng *Rand) {
	to := &v.slots[i]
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

// showAsPrevious gives the i-th game the rows of the one before, which spares observing a game that looks the same.
func (v *Vector) showAsPrevious(i int, batch *Batch) {
	v.slots[i].legal = append(v.slots[i].legal[:0], v.slots[i-1].legal...)
	copy(row(batch.Observations, i, v.cells), row(batch.Observations, i-1, v.cells))
	copy(row(batch.Floats, i, v.cells), row(batch.Floats, i-1, v.cells))
	copy(row(batch.Masks, i, v.choices), row(batch.Masks, i-1, v.choices))
}

// IsCopy reports whether the i-th game came from Load, and so is not the deal that Episode names.
func (v *Vector) IsCopy(i int) bool { return v.slots[i].isCopy }
