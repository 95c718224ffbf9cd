package env

import (
	"errors"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/internal/usage"
)

func (v *Vector) checkBlock(b *block) error {
	for i := b.low; i < b.high; i++ {
		if slot := &v.slots[i]; slot.status == Playing && !slot.allows(v.chosen[i]) && v.chosen[i] != Skip {
			return usage.Errorf("game %d: %w %d; the legal ones are %v", i, ErrIllegalAction, v.chosen[i], slot.legal)
		}
	}
	return nil
}

// allows avoids a search of the list, whose end the processor cannot predict.
func (s *slot) allows(action Action) bool {
	if int(action) < 64*len(s.lowLegal) {
		return s.lowLegal[action/64]>>(action%64)&1 != 0
	}
	return slices.Contains(s.legal, action)
}

func (v *Vector) stepBlock(b *block) error {
	batch := v.batch
	clear(batch.Illegal[b.low:b.high])
	clear(batch.Masks[b.low*v.choices : b.high*v.choices])
	for i := b.low; i < b.high; i++ {
		slot := &v.slots[i]
		var reward float64
		var err error
		switch {
		case v.chosen[i] == Skip:
		case slot.status == Playing && v.spec.Rows > 0:
			reward, err = v.apply(slot, slot.legal[int(v.chosen[i])%len(slot.legal)])
		case slot.status == Playing && (v.OnIllegal == IllegalFails || slot.allows(v.chosen[i])):
			reward, err = v.apply(slot, v.chosen[i])
		case slot.status == Playing:
			batch.Illegal[i] = true
			reward, err = v.applyIllegal(slot, v.chosen[i])
		case v.Autoreset != ResetNever:
			err = v.start(b, i, slot.deal+len(v.slots))
		}
		if v.MaxSteps > 0 && slot.status == Playing && slot.steps+slot.ignored >= v.MaxSteps {
			slot.status = Truncated
		}
		batch.report(i, reward, slot.status)
		if slot.status != Playing && v.Autoreset == ResetSameStep {
			v.observeEnd(b, i, batch)
			err = errors.Join(err, v.start(b, i, slot.deal+len(v.slots)))
		}
		if err != nil {
			return fmt.Errorf("game %d: %w", i, err)
		}
		v.observe(b, i, batch)
	}
	return nil
}

func (v *Vector) apply(s *slot, action Action) (float64, error) {
	if v.KeepActions {
		s.past = append(s.past, action)
	}
	reward, err := s.state.Apply(action)
	s.steps++
	s.status = s.state.Status()
	return reward, err
}

func (v *Vector) applyIllegal(s *slot, action Action) (float64, error) {
	switch v.OnIllegal {
	case IllegalReplaced:
		return v.apply(s, s.legal[int(action)%len(s.legal)])
	case IllegalLoses:
		s.steps++
		s.status = Resigned
	case IllegalIgnored:
		s.ignored++
	}
	return 0, nil
}

func (b *Batch) report(i int, reward float64, status Status) {
	b.Rewards[i], b.Terminated[i], b.Truncated[i], b.Won[i] = float32(reward), status.Terminated(), status == Truncated, status == Won
}

// observe writes a game's observation, and its mask into a row of zeros.
func (v *Vector) observe(b *block, i int, batch *Batch) {
	slot := &v.slots[i]
	slot.state.ViewInto(b.view)
	b.view.Encode(batch.Observations[i*v.cells:])
	mask := batch.Masks[i*v.choices:]
	if slot.status != Playing {
		v.fillLastMask(slot, mask[:v.choices], b.view)
		return
	}
	slot.legal = b.view.Legal(slot.legal[:0])
	if v.spec.Rows > 0 {
		for row := range slot.legal {
			mask[row] = 1
		}
		return
	}
	clear(slot.lowLegal[:])
	for _, action := range slot.legal {
		mask[action] = 1
		if int(action) < 64*len(slot.lowLegal) {
			slot.lowLegal[action/64] |= 1 << (action % 64)
		}
	}
}

// observeEnd writes the final rows of a game that is about to be dealt again.
func (v *Vector) observeEnd(b *block, i int, batch *Batch) {
	v.slots[i].state.ViewInto(b.view)
	b.view.Encode(batch.FinalObservations[i*v.cells:])
	if batch.FinalMasks != nil {
		v.fillLastMask(&v.slots[i], batch.FinalMasks[i*v.choices:][:v.choices], b.view)
	}
}

// fillLastMask writes the mask of a game that has ended, which has no legal action.
func (v *Vector) fillLastMask(s *slot, mask []uint8, view View) {
	s.legal = s.legal[:0]
	if s.status == Truncated {
		s.legal = MaskedActions(s.legal, view, s.status)
	}
	v.spec.FillMask(mask, s.legal)
	s.legal = s.legal[:0]
}

// showAll writes every game's row as it stands, with no reward.
func (v *Vector) showAll(batch *Batch) {
	clear(batch.Illegal)
	clear(batch.Masks)
	for i := range v.slots {
		batch.report(i, 0, v.slots[i].status)
		v.observe(&v.blocks[i/blockSize], i, batch)
	}
}
