package env

import (
	"errors"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/internal/usage"
)

func (v *Vector) checkBlock(b *block) error {
	for i := b.low; i < b.high; i++ {
		if slot := &v.slots[i]; slot.status == Playing && !slices.Contains(slot.legal, v.chosen[i]) && v.chosen[i] != Skip {
			return usage.Errorf("game %d: %w %d; the legal ones are %v", i, ErrIllegalAction, v.chosen[i], slot.legal)
		}
	}
	return nil
}

func (v *Vector) stepBlock(b *block) error {
	batch := v.batch
	v.clearRows(b, batch)
	for i := b.low; i < b.high; i++ {
		slot := &v.slots[i]
		var reward float64
		var err error
		switch {
		case v.chosen[i] == Skip:
		case slot.status == Playing && v.spec.Rows > 0:
			reward, err = v.apply(slot, slot.legal[int(v.chosen[i])%len(slot.legal)])
		case slot.status == Playing && (v.OnIllegal == IllegalFails || slices.Contains(slot.legal, v.chosen[i])):
			reward, err = v.apply(slot, v.chosen[i])
		case slot.status == Playing:
			batch.Illegal[i] = true
			reward, err = v.applyIllegal(slot, v.chosen[i])
		case v.Autoreset != ResetNever:
			err = v.startNext(b, i)
		}
		if v.MaxSteps > 0 && slot.status == Playing && slot.steps+slot.ignored >= v.MaxSteps {
			slot.status = Truncated
		}
		batch.report(i, reward, slot.status)
		if slot.status != Playing && v.Autoreset == ResetSameStep {
			v.observeEnd(b, i, batch)
			err = errors.Join(err, v.startNext(b, i))
		} else if batch.HasFinal != nil && batch.HasFinal[i] {
			v.blankEnd(b, i, batch)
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
