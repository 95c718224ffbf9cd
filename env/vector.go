package env

import (
	"fmt"
	"slices"
	"sync"

	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// Batch holds flat buffers with one row for each game of a Vector. The caller
// owns them; Vector.NewBatch makes a set of the right sizes.
type Batch struct {
	Observations []uint8
	Masks        []uint8
	Rewards      []float32
	Terminated   []bool
	Truncated    []bool
	// FinalObservations has the last observation of each game that ended in
	// this step, whose rows above already show the next deal. Other rows are
	// left as they were.
	FinalObservations []uint8
}

// Vector steps many games at once, and starts a new deal in place of each
// that ends. Of n games, the i-th plays deals i, i+n, i+2n and so on, going
// round again after the last, so results do not depend on the workers.
type Vector struct {
	deals                Deals
	slots                []slot
	parts                []*vectorPart
	cells, actionsInMask int

	// The arguments of the Step in progress, for the parts' goroutines.
	actions []Action
	batch   *Batch
	running sync.WaitGroup
}

type slot struct {
	state State
	deal  int
	legal []Action
}

// vectorPart is one worker's range of slots, and its scratch space.
type vectorPart struct {
	low, high int
	view      View
	deal      Deal
	run       func()
	err       error
}

// minPart is the fewest games that repay waking another core.
const minPart = 256

// NewVector returns a Vector of n games that uses up to that many workers,
// or all cores for 0. Reset it before the first Step.
func NewVector(game Game, deals Deals, n, workers int) (*Vector, error) {
	if n < 1 || deals.Len() < 1 {
		return nil, usage.Errorf("a vector of %d games on %d deals: want at least one of each", n, deals.Len())
	}
	spec := game.Spec()
	v := &Vector{deals: deals, slots: make([]slot, n), cells: spec.ObservationSize(), actionsInMask: spec.Actions}
	for i := range v.slots {
		v.slots[i] = slot{state: game.NewState(), legal: make([]Action, 0, 32)}
	}
	workers = max(1, min(parallel.Workers(workers), n/minPart))
	for w := range workers {
		part := &vectorPart{low: n * w / workers, high: n * (w + 1) / workers, view: game.NewView(), deal: spec.NewDeal()}
		part.run = func() {
			defer v.running.Done()
			part.err = v.stepPart(part)
		}
		v.parts = append(v.parts, part)
	}
	return v, nil
}

// Len returns the number of games.
func (v *Vector) Len() int { return len(v.slots) }

// NewBatch allocates buffers for Reset and Step.
func (v *Vector) NewBatch() *Batch {
	n := len(v.slots)
	return &Batch{
		Observations:      make([]uint8, n*v.cells),
		Masks:             make([]uint8, n*v.actionsInMask),
		Rewards:           make([]float32, n),
		Terminated:        make([]bool, n),
		Truncated:         make([]bool, n),
		FinalObservations: make([]uint8, n*v.cells),
	}
}

// Legal returns the legal actions of the i-th game, until the next Step.
func (v *Vector) Legal(i int) []Action { return v.slots[i].legal }

// Episode returns the number of the deal that the i-th game is playing.
func (v *Vector) Episode(i int) int64 { return v.deals.Number(v.slots[i].deal) }

// Reset starts every game on its first deal.
func (v *Vector) Reset(batch *Batch) error {
	if err := v.checkSizes(batch); err != nil {
		return err
	}
	clear(batch.Rewards)
	clear(batch.Terminated)
	clear(batch.Truncated)
	for i := range v.slots {
		if err := v.start(v.parts[0], i, i); err != nil {
			return err
		}
		v.observe(v.parts[0], i, batch)
	}
	return nil
}

// Step takes one action in each game. If any is illegal, no game changes.
func (v *Vector) Step(actions []Action, batch *Batch) error {
	if err := v.checkSizes(batch); err != nil {
		return err
	}
	if len(actions) != len(v.slots) {
		return usage.Errorf("got %d actions, want one for each of %d games", len(actions), len(v.slots))
	}
	for i, action := range actions {
		if !slices.Contains(v.slots[i].legal, action) {
			return usage.Errorf("game %d: %w %d; the legal ones are %v", i, ErrIllegalAction, action, v.slots[i].legal)
		}
	}
	v.actions, v.batch = actions, batch
	v.running.Add(len(v.parts))
	for _, part := range v.parts[1:] {
		go part.run()
	}
	v.parts[0].run()
	v.running.Wait()
	for _, part := range v.parts {
		if part.err != nil {
			return part.err
		}
	}
	return nil
}

func (v *Vector) stepPart(part *vectorPart) error {
	batch := v.batch
	for i := part.low; i < part.high; i++ {
		state := v.slots[i].state
		reward, err := state.Apply(v.actions[i])
		if err != nil {
			return fmt.Errorf("game %d: %w", i, err)
		}
		status := state.Status()
		batch.Rewards[i], batch.Terminated[i], batch.Truncated[i] = float32(reward), status.Terminated(), status == Truncated
		if status != Playing {
			state.ViewInto(part.view)
			part.view.Encode(batch.FinalObservations[i*v.cells:])
			if err := v.start(part, i, v.slots[i].deal+len(v.slots)); err != nil {
				return err
			}
		}
		v.observe(part, i, batch)
	}
	return nil
}

func (v *Vector) start(part *vectorPart, i, deal int) error {
	v.slots[i].deal = deal % v.deals.Len()
	v.deals.Fill(part.deal, v.slots[i].deal)
	if err := v.slots[i].state.Reset(part.deal); err != nil {
		return fmt.Errorf("deal %d: %w", v.Episode(i), err)
	}
	return nil
}

func (v *Vector) observe(part *vectorPart, i int, batch *Batch) {
	slot := &v.slots[i]
	slot.state.ViewInto(part.view)
	part.view.Encode(batch.Observations[i*v.cells:])
	slot.legal = part.view.Legal(slot.legal[:0])
	FillMask(batch.Masks[i*v.actionsInMask:][:v.actionsInMask], slot.legal)
}

func (v *Vector) checkSizes(b *Batch) error {
	n := len(v.slots)
	if len(b.Observations) != n*v.cells || len(b.FinalObservations) != n*v.cells || len(b.Masks) != n*v.actionsInMask ||
		len(b.Rewards) != n || len(b.Terminated) != n || len(b.Truncated) != n {
		return usage.Errorf("the batch does not fit %d games of %d cells and %d actions; make it with NewBatch", n, v.cells, v.actionsInMask)
	}
	return nil
}
