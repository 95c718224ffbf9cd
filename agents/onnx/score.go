package onnx

import (
	"fmt"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// scorer always runs the same number of rows, as the runtime rounds differently for different numbers.
type scorer struct {
	*network
	rows         int
	cells        []uint8
	scaler       *env.Scaler
	observations array[float32]
	masks        array[bool]
}

func (n *network) newScore(batchSize int) policy.Score {
	spec, rows := n.encoding.Spec, max(batchSize, n.fixedRows)
	s := &scorer{
		network: n, rows: rows, cells: make([]uint8, spec.ObservationSize()), scaler: spec.Scaler(),
		observations: newArray[float32](append([]int{rows}, spec.ObservationShape...)...),
		masks:        newArray[bool](rows, spec.MaskSize()),
	}
	return func(positions []policy.Position) error {
		for batch := range slices.Chunk(positions, batchSize) {
			if err := s.score(batch); err != nil {
				return usage.Errorf("%s: %w", n.path, err)
			}
		}
		return nil
	}
}

func (s *scorer) score(positions []policy.Position) error {
	for row, p := range positions {
		s.write(row, p)
	}
	// A spare row repeats a real one, as a model may divide by its number of legal actions.
	for row := len(positions); row < s.rows; row++ {
		copy(s.observations.row(row), s.observations.row(0))
		copy(s.masks.row(row), s.masks.row(0))
	}
	outputs, err := s.session.run(s.observations, s.masks)
	if err != nil {
		return fmt.Errorf("it fails on %d rows: %.600s", s.rows, err)
	}
	logits, values, hasValue := outputs[0], outputs[len(outputs)-1], len(outputs) > 1
	if !slices.Equal(logits.shape, s.masks.shape) {
		return fmt.Errorf("it gave logits of %s, want %s for the observation %s", shapeText(logits.shape), shapeText(s.masks.shape), s.encoding.Kind)
	}
	if hasValue && !slices.Equal(values.shape, []int{s.rows}) && !slices.Equal(values.shape, []int{s.rows, 1}) {
		return fmt.Errorf("it gave a value of %s, want one number for each of %d rows", shapeText(values.shape), s.rows)
	}
	for row := range positions {
		p := &positions[row]
		if hasValue {
			p.Value = values.data[row]
		}
		if err := s.read(logits.row(row), p); err != nil {
			return err
		}
	}
	return nil
}

func (s *scorer) write(row int, p policy.Position) {
	s.encoding.Encode(p.View, s.cells)
	s.scaler.Write(s.observations.row(row), s.cells)
	mask := s.masks.row(row)
	clear(mask)
	for i := range p.Legal {
		mask[s.encoding.Spec.Choice(p.Legal, i)] = true
	}
}

func (s *scorer) read(logits []float32, p *policy.Position) error {
	p.Logits = p.Logits[:0]
	for i := range p.Legal {
		choice := s.encoding.Spec.Choice(p.Legal, i)
		if !isFinite(logits[choice]) {
			return fmt.Errorf("it gave %v as the logit of action %d, which is legal; want a finite number", logits[choice], choice)
		}
		p.Logits = append(p.Logits, logits[choice])
	}
	if !isFinite(p.Value) {
		return fmt.Errorf("it gave %v as a value, want a finite number", p.Value)
	}
	return nil
}

func isFinite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
