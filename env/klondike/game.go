// Package klondike is the game of Klondike, with two action sets: hand moves
// one at a time, or progress actions, which cannot loop.
//
// Agents that want more than the observation assert their env.View to a
// [*View], and read its [Table].
//
// To read the rules, start at state.go, then board.go and legal.go. A network's
// inputs start at features.go and relative.go. The talon is the stock and the
// waste together, and twins are the two cards of one rank and colour.
package klondike

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/internal/settings"
)

// Game is Klondike under one set of Rules.
type Game struct {
	rules Rules
	mode  mode
	spec  env.Spec
	// encodings are kept, as an agent asks for them for each game that it plays side by side.
	encodings []env.Encoding
	listed    sync.Once
}

// New returns the game with those rules.
func New(rules Rules) (*Game, error) {
	rules.Observation = cmp.Or(rules.Observation, env.Cells)
	if err := settings.Check(&rules); err != nil {
		return nil, fmt.Errorf("klondike: %w", err)
	}
	return &Game{rules: rules, mode: rules.mode(), spec: rules.spec(rules.Observation)}, nil
}

// spec describes the game with these rules and that kind of observation.
func (r Rules) spec(observation string) env.Spec {
	r.Observation = observation
	names := make([]string, packSize)
	for card := range names {
		names[card] = Card(card).String()
	}
	spec := env.Spec{
		ID:               r.id(),
		Name:             r.name(),
		Encoding:         "klondike-observation-v1",
		ActionSet:        "klondike-progress-v1",
		ObservationShape: []int{observationSize},
		Fields:           fields,
		Actions:          actionCount,
		ActionRanges:     actionRanges,
		Cards:            names,
		CardsToPlace:     packSize,
	}
	if r.Atomic {
		spec.ActionSet = "klondike-atomic-v1"
	}
	switch observation {
	case env.Planes:
		spec.Encoding, spec.ObservationShape, spec.Fields = "klondike-planes-v1", []int{planeCount, packSize}, planeFields
	case env.Moves:
		spec = spec.WithRows("klondike-moves-v1", r.mode().mostActions(), rowFacts[:], positionFacts[:])
	}
	return spec.Clone()
}

// Encodings implements env.Encoder. Callers must not change them.
func (g *Game) Encodings() []env.Encoding {
	g.listed.Do(g.listEncodings)
	return g.encodings
}

func (g *Game) listEncodings() {
	encoding := func(kind string, encode func(*View, []uint8)) env.Encoding {
		return env.Encoding{Kind: kind, Spec: g.rules.spec(kind), Encode: func(view env.View, dst []uint8) { encode(view.(*View), dst) }}
	}
	g.encodings = []env.Encoding{
		encoding(env.Cells, (*View).encodeCells), encoding(env.Planes, (*View).encodePlanes), encoding(env.Moves, (*View).encodeMoves),
	}
}

// Rules returns the game's rules.
func (g *Game) Rules() Rules { return g.rules }

// Spec implements env.Game.
func (g *Game) Spec() env.Spec { return g.spec.Clone() }

// NewState returns a *State.
func (g *Game) NewState() env.State {
	return &State{board: board{mode: g.mode, status: env.Stuck}, game: g}
}

// NewView returns a *View.
func (g *Game) NewView() env.View { return &View{} }

// Scoring implements env.Scored.
func (g *Game) Scoring() env.Scoring {
	if g.rules.isVegas() {
		return env.Scoring{Cards: true, Stake: 52, Payout: 5}
	}
	return env.Scoring{Cards: g.rules.RewardCards}
}

// StepLimit implements env.StepLimited.
func (g *Game) StepLimit() int {
	if g.rules.Atomic {
		return g.rules.MaxSteps
	}
	// A progress action takes a card from the talon, turns one, empties a pile or sends a card home.
	const cardActions = stockSize + faceDown + 2*Piles + packSize
	return cardActions + max(g.rules.Passes, 0)*(stockSize+1)
}

// HasFreeStock implements env.FreeStocked.
func (g *Game) HasFreeStock() bool { return g.mode.has(freeStock) }

// CanLoop implements env.Plannable.
func (g *Game) CanLoop() bool { return g.rules.Atomic }

// Unseen implements env.Plannable.
func (g *Game) Unseen(view env.View) int {
	if g.rules.Open {
		return 0
	}
	return cardset.Count(view.(*View).unseenCards())
}

// Alike implements env.Plannable.
func (g *Game) Alike(a, b env.Action) bool { return g.mode.alike(a, b) }

// ByHand implements env.HandPlayable. A person is not held to a limit on steps that was not asked for.
func (g *Game) ByHand() env.Game {
	if g.rules.Atomic {
		return g
	}
	rules := g.rules
	rules.Atomic, rules.MaxSteps = true, maxStepLimit
	byHand, _ := New(rules) // as sound as g's
	return byHand
}

// CopyTable implements env.HandPlayable.
func (g *Game) CopyTable(dst, src env.State) error {
	var table Table
	src.(*State).Table(&table)
	return dst.(*State).SetTable(&table)
}

var deepInputs = actionInputs{limits: lookaheadLimits{moves: 400, endgameMoves: 60, repeats: 3}, extended: true}

// FeatureSets implements env.Featurer.
func (g *Game) FeatureSets() []env.FeatureSet {
	return []env.FeatureSet{
		actionInputs{limits: lookaheadLimits{moves: 40, endgameMoves: 12}}.named(firstActionInputs),
		actionInputs{limits: lookaheadLimits{moves: 300, endgameMoves: 60, repeats: 1}, extended: true}.named("klondike-actions-v2"),
		deepInputs.named("klondike-deep-v1"),
		{Name: "klondike-relative-v1", Size: relativeLayout.Size(), Fill: fillRelative},
	}
}
