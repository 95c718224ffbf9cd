package env

import "github.com/patience-rl/patience/internal/usage"

// Batch holds flat buffers with one row for each game of a Vector. The caller
// owns them; Vector.NewBatch makes a set of the right sizes.
type Batch struct {
	Observations []uint8
	Masks        []uint8
	Rewards      []float32
	Terminated   []bool
	Truncated    []bool
	Won          []bool
	// Illegal flags the actions that were not legal; see Vector.OnIllegal.
	Illegal []bool
	// FinalObservations has, under ResetSameStep, the last observation of each
	// game that ended in this step, whose observation and mask already show
	// the next deal. Other rows are left as they were. Other modes need none.
	FinalObservations []uint8
	// FinalMasks, which may be left nil, is the same for their masks.
	FinalMasks []uint8
	// HasFinal, which may be left nil, flags the final rows that a step wrote. It
	// blanks the others that were flagged, so that only a few rows are ever touched.
	HasFinal []bool
	// Floats and FinalFloats may be given in place of Observations and
	// FinalObservations. They get a network's inputs; see Spec.Scaling.
	Floats, FinalFloats []float32
}

// NewBatch allocates buffers for Reset and Step.
func (v *Vector) NewBatch() *Batch {
	n := len(v.slots)
	return &Batch{
		Observations:      make([]uint8, n*v.cells),
		Masks:             make([]uint8, n*v.choices),
		Rewards:           make([]float32, n),
		Terminated:        make([]bool, n),
		Truncated:         make([]bool, n),
		Won:               make([]bool, n),
		Illegal:           make([]bool, n),
		FinalObservations: make([]uint8, n*v.cells),
		FinalMasks:        make([]uint8, n*v.choices),
	}
}

// prepare checks a batch before it is written.
func (v *Vector) prepare(b *Batch) error {
	n := len(v.slots)
	if b == nil || !b.fits(n, v.cells, v.choices, v.Autoreset == ResetSameStep) {
		return usage.Errorf("the batch does not fit %d games of %d cells and %d actions; make it with NewBatch", n, v.cells, v.choices)
	}
	if v.scaler == nil && (b.Floats != nil || b.FinalFloats != nil) {
		v.scaler = v.spec.Scaler()
	}
	return nil
}

func (b *Batch) fits(n, cells, choices int, needsFinals bool) bool {
	oneFits := func(bytes []uint8, floats []float32) bool {
		return len(bytes) == n*cells && floats == nil || len(floats) == n*cells && bytes == nil
	}
	return oneFits(b.Observations, b.Floats) && len(b.Masks) == n*choices && len(b.Rewards) == n &&
		len(b.Terminated) == n && len(b.Truncated) == n && len(b.Won) == n && len(b.Illegal) == n &&
		(oneFits(b.FinalObservations, b.FinalFloats) || !needsFinals && b.HasFinal == nil) &&
		(b.FinalMasks == nil || len(b.FinalMasks) == n*choices) && (b.HasFinal == nil || len(b.HasFinal) == n)
}

func (b *Batch) report(i int, reward float64, status Status) {
	b.Rewards[i] = float32(reward)
	b.Terminated[i], b.Truncated[i], b.Won[i] = status.Terminated(), status == Truncated, status == Won
}

// clearRows readies a block's rows for observe.
func (v *Vector) clearRows(b *block, batch *Batch) {
	clear(batch.Illegal[b.low:b.high])
	clear(batch.Masks[b.low*v.choices : b.high*v.choices])
}

// encode writes a game's observation into its row of whichever buffer is in use, and leaves its view in b.
func (v *Vector) encode(b *block, i int, bytes []uint8, floats []float32) {
	v.slots[i].state.ViewInto(b.view)
	if floats == nil {
		b.view.Encode(bytes[i*v.cells:])
		return
	}
	b.view.Encode(b.cells)
	v.scaler.Write(floats[i*v.cells:], b.cells)
}

// observe writes a game's observation, and its mask into a row of zeros.
func (v *Vector) observe(b *block, i int, batch *Batch) {
	v.encode(b, i, batch.Observations, batch.Floats)
	slot, mask := &v.slots[i], batch.Masks[i*v.choices:]
	if slot.status != Playing {
		slot.legal = slot.legal[:0]
		v.fillMask(b, i, batch.Masks)
		return
	}
	slot.legal = b.view.Legal(slot.legal[:0])
	if v.spec.Rows > 0 {
		for choice := range slot.legal {
			mask[choice] = 1
		}
		return
	}
	for _, action := range slot.legal {
		mask[action] = 1
	}
}

// observeEnd writes the final rows of a game that is about to be dealt again.
func (v *Vector) observeEnd(b *block, i int, batch *Batch) {
	v.encode(b, i, batch.FinalObservations, batch.FinalFloats)
	if batch.FinalMasks != nil {
		v.fillMask(b, i, batch.FinalMasks)
	}
	if batch.HasFinal != nil {
		batch.HasFinal[i] = true
	}
}

// blankEnd makes a game's final rows those of cells that are all 0, and of a game that has terminated.
func (v *Vector) blankEnd(b *block, i int, batch *Batch) {
	clear(row(batch.FinalObservations, i, v.cells))
	if batch.FinalFloats != nil {
		clear(b.cells)
		v.scaler.Write(batch.FinalFloats[i*v.cells:], b.cells)
	}
	copy(row(batch.FinalMasks, i, v.choices), v.terminatedMask())
	batch.HasFinal[i] = false
}

// fillMask overwrites a game's row of masks.
func (v *Vector) fillMask(b *block, i int, masks []uint8) {
	slot, mask := &v.slots[i], row(masks, i, v.choices)
	switch slot.status {
	case Playing:
		v.spec.FillMask(mask, slot.legal)
	case Truncated:
		slot.state.ViewInto(b.view)
		v.spec.FillMask(mask, MaskedActions(slot.legal[:0], b.view, Truncated))
	default:
		copy(mask, v.terminatedMask())
	}
}

func (v *Vector) terminatedMask() []uint8 {
	if v.NoEmptyMasks {
		return v.fullMask
	}
	return v.emptyMask
}

// Masks overwrites dst with the masks of the last batch.
func (v *Vector) Masks(dst []uint8) error {
	if !v.started || len(dst) != len(v.slots)*v.choices {
		return usage.Errorf("want games that have been dealt, and room for %d masks of %d", len(v.slots), v.choices)
	}
	return v.run(v.eachBlock(func(b *block) error {
		for i := b.low; i < b.high; i++ {
			v.fillMask(b, i, dst)
		}
		return nil
	}))
}

// row returns the i-th row of a buffer, or nil if that is not in use.
func row[T any](rows []T, i, width int) []T {
	if rows == nil {
		return nil
	}
	return rows[i*width:][:width]
}
