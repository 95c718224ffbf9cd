package env

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
)

// The kinds of encoding, which are the values of the game option observation.
const (
	Cells  = "cells"
	Planes = "planes"
	// Moves has a row of facts for each legal action; see Spec.WithRows.
	Moves = "moves"
)

// Encoding is one form of a game's observation.
type Encoding struct {
	Kind string
	// Spec is that of the same rules with this observation.
	Spec Spec
	// Encode overwrites dst[:Spec.ObservationSize()], for any view of those
	// rules. It is safe for concurrent use.
	Encode func(view View, dst []uint8)
}

// Encoder is a Game whose observation has several forms.
type Encoder interface {
	// Encodings lists them, the game's own among them. The first holds all that the player knows.
	Encodings() []Encoding
}

// Encodings returns an Encoder's encodings, or any other game's observation as Cells.
func Encodings(game Game) []Encoding {
	if encoder, ok := game.(Encoder); ok {
		return encoder.Encodings()
	}
	return []Encoding{{Kind: Cells, Spec: game.Spec(), Encode: View.Encode}}
}

// FindEncoding returns the game's encoding of that kind, or its own for "".
func FindEncoding(game Game, kind string) (Encoding, error) {
	spec := game.Spec()
	var kinds []string
	for _, encoding := range Encodings(game) {
		if encoding.Kind == kind || kind == "" && encoding.Spec.Encoding == spec.Encoding {
			return encoding, nil
		}
		kinds = append(kinds, encoding.Kind)
	}
	return Encoding{}, usage.Errorf("%s has no observation %.40q; want one of %s", spec.Name, kind, strings.Join(kinds, ", "))
}

// WithRows returns the spec of an observation whose i-th row describes the i-th
// legal action. No position may have more than rows of those. It is stored a fact
// at a time: fact f of row i is cell f*rows + i, and is its Zero in a spare row. One cell
// follows for each of the position's facts. The facts need no Offset or Length.
func (s Spec) WithRows(encoding string, rows int, rowFacts, positionFacts []Field) Spec {
	s.Encoding, s.Rows, s.RowFacts = encoding, rows, len(rowFacts)
	s.Fields = slices.Concat(rowFacts, positionFacts)
	cells := 0
	for i := range s.Fields {
		field := &s.Fields[i]
		field.Offset, field.Length = cells, 1
		if i < len(rowFacts) {
			field.Length = rows
		}
		cells += field.Length
	}
	s.ObservationShape = []int{cells}
	return s
}

// Scaling says how each cell becomes a network's input: cell * scale + shift.
func (s Spec) Scaling() (scales, shifts []float32) {
	scales, shifts = make([]float32, 0, s.ObservationSize()), make([]float32, 0, s.ObservationSize())
	for _, field := range s.Fields {
		factor := cmp.Or(field.Scale, 1)
		for range field.Length {
			scales, shifts = append(scales, factor), append(shifts, float32(-int(field.Zero))*factor)
		}
	}
	return scales, shifts
}

// Scaler applies a spec's Scaling. It is safe for concurrent use.
type Scaler struct{ scales, shifts []float32 }

// Scaler returns the Scaler of the spec's observation.
func (s Spec) Scaler() *Scaler {
	scales, shifts := s.Scaling()
	return &Scaler{scales, shifts}
}

// Write overwrites the start of dst with a network's inputs for the cells of one observation.
func (s *Scaler) Write(dst []float32, cells []uint8) {
	kernel.Best().Scale(dst, cells, s.scales, s.shifts)
}

// A choice is the number by which a reader of the observation names an action,
// and its place in a mask: the action's row if there are rows, and else the action itself.

// MaskSize returns the number of choices.
func (s Spec) MaskSize() int {
	if s.Rows > 0 {
		return s.Rows
	}
	return s.Actions
}

// Choice returns the choice that stands for legal[i].
func (s Spec) Choice(legal []Action, i int) int {
	if s.Rows > 0 {
		return i
	}
	return int(legal[i])
}

// Choose returns the action for a choice. A row's number is taken modulo the
// number of legal actions, so that none is illegal while the game goes on.
func (s Spec) Choose(legal []Action, choice int) Action {
	if s.Rows > 0 && len(legal) > 0 {
		return legal[choice%len(legal)]
	}
	return Action(choice)
}

// FillMask overwrites mask with 1 for the choice of each legal action, and 0 elsewhere.
func (s Spec) FillMask(mask []uint8, legal []Action) {
	clear(mask)
	for i := range legal {
		mask[s.Choice(legal, i)] = 1
	}
}
