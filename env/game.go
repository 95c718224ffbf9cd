// Package env is a reinforcement-learning environment for solitaire games.
//
// A [Game] is a set of rules. A [State] is a whole table, hidden cards
// included, and a [View] is what the player knows of it: agents get only
// that. [Env] and [Vector] put step and reset on top. The games themselves
// are in the packages klondike and metro, and by name in package games.
//
// Methods fill values that the caller reuses, so that a step allocates nothing.
package env

import (
	"encoding"
	"errors"
)

// Action is a number below Spec.Actions.
type Action uint16

// ErrIllegalAction is wrapped by the error for an action that is not legal.
var ErrIllegalAction = errors.New("illegal action")

// Game is an immutable set of rules, safe for concurrent use.
type Game interface {
	Spec() Spec
	// NewState returns a state to Reset or to copy into.
	NewState() State
	// NewView returns a view for State.ViewInto to fill.
	NewView() View
}

// State is the whole table. It is never given to an agent. Methods that take
// another State or a View need one made by the same Game.
type State interface {
	// Reset lays out a deal, after which at least one action is legal. The
	// state of a Positioner also takes a position.
	Reset(deal Deal) error
	// Legal appends the legal actions in ascending order: none once the
	// episode has terminated.
	Legal(dst []Action) []Action
	// Apply takes an action. An illegal one is an error and changes nothing.
	Apply(action Action) (reward float64, err error)
	Status() Status
	// Placed counts the cards placed, out of Spec.CardsToPlace.
	Placed() int
	// AppendMoves spells a legal action as hand moves, separated by spaces.
	AppendMoves(dst []byte, action Action) []byte
	// ViewInto overwrites dst with what the player knows.
	ViewInto(dst View)
	CopyFrom(src State)
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// View is a value of its own that holds what the player knows, and no more.
type View interface {
	// Legal appends the legal actions in ascending order.
	Legal(dst []Action) []Action
	// Encode overwrites dst[:Spec.ObservationSize()] with the observation.
	Encode(dst []uint8)
	// SampleInto overwrites dst with a table drawn uniformly from those that
	// look like this one.
	SampleInto(dst State, rng *Rand)
}

// Status says whether an episode goes on, or how it ended.
type Status uint8

// The statuses. All but Playing end the episode, and all but Won are losses.
const (
	Playing    Status = iota
	Won               // every card is placed
	Stuck             // no useful action is left
	Resigned          // the deal had no action to begin with
	Truncated         // the step limit cut the game short
	Abandoned         // the agent gave up; no State has this status
	BadReplies        // a player by text named no legal move too often; nor this one
)

// Terminated reports whether the game itself ended, rather than being cut short.
func (s Status) Terminated() bool { return s != Playing && s != Truncated }

// String returns the name that datasets store as end_reason.
func (s Status) String() string {
	if s > BadReplies {
		return "invalid"
	}
	return [...]string{"playing", "won", "stuck", "resigned", "truncated", "abandoned", "bad_replies"}[s]
}
