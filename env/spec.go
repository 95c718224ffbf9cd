package env

import "slices"

// Spec describes a game as plain data.
type Spec struct {
	// ID holds the game's version and every option. It always means the same
	// rules, deals and encoding.
	ID string `json:"game"`
	// Name is a short form for people, such as "metro:play=optional".
	Name string `json:"name"`
	// Encoding and ActionSet are versioned names. Games that share one read
	// an observation, or an action's number, in the same way.
	Encoding  string `json:"encoding"`
	ActionSet string `json:"action_set"`

	ObservationShape []int `json:"observation_shape"`
	// Fields cover the flattened observation from first cell to last.
	Fields []Field `json:"fields"`
	// Rows, unless it is 0, says that the observation has a row for each legal
	// action, whose facts are the first RowFacts of the Fields; see WithRows.
	Rows     int `json:"rows,omitempty"`
	RowFacts int `json:"row_facts,omitempty"`
	// Actions is the number of the game's actions.
	Actions int `json:"actions"`
	// ActionRanges say what the actions' numbers mean.
	ActionRanges []ActionRange `json:"action_ranges"`

	// Cards holds each card's notation; a Deal is an order of its indices.
	Cards        []string `json:"cards"`
	CardsToPlace int      `json:"cards_to_place"`
}

// Field is a run of cells in the observation, each from 0 to Max.
type Field struct {
	Name    string `json:"name"`
	Offset  int    `json:"offset"`
	Length  int    `json:"length"`
	Max     uint8  `json:"max"`
	Meaning string `json:"meaning"`
	// A network's input is (cell - Zero) * Scale. A Scale of 0 means 1.
	Zero  uint8   `json:"zero,omitempty"`
	Scale float32 `json:"scale,omitempty"`
}

// ActionRange explains the actions from First to Last.
type ActionRange struct {
	First   Action `json:"first"`
	Last    Action `json:"last"`
	Meaning string `json:"meaning"`
}

// Clone returns a copy that shares no memory with s, as Game.Spec should.
func (s Spec) Clone() Spec {
	s.ObservationShape = slices.Clone(s.ObservationShape)
	s.Fields = slices.Clone(s.Fields)
	s.ActionRanges = slices.Clone(s.ActionRanges)
	s.Cards = slices.Clone(s.Cards)
	return s
}

// ObservationSize returns the number of cells in an observation.
func (s Spec) ObservationSize() int {
	size := 1
	for _, length := range s.ObservationShape {
		size *= length
	}
	return size
}
