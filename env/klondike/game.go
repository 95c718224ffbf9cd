// Package klondike is the game of Klondike, with two action sets: hand moves
// one at a time, or progress actions, which cannot loop.
//
// Agents that want more than the observation assert their env.View to a
// [*View], and read its [Table].
package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/options"
)

// Game is Klondike under one set of Rules.
type Game struct {
	rules Rules
	spec  env.Spec
}

// New returns the game with those rules.
func New(rules Rules) (*Game, error) {
	if err := rules.check(); err != nil {
		return nil, err
	}
	names := make([]string, packSize)
	for card := range names {
		names[card] = Card(card).String()
	}
	spec := env.Spec{
		ID:               rules.id(),
		Name:             rules.name(),
		Encoding:         "klondike-observation-v1",
		ActionSet:        options.Pick(rules.Atomic, "klondike-progress-v1", "klondike-atomic-v1"),
		ObservationShape: []int{observationSize},
		Fields:           fields,
		Actions:          actionCount,
		ActionRanges:     actionRanges,
		Cards:            names,
		CardsToPlace:     packSize,
	}
	if rules.Planes {
		spec.Encoding, spec.ObservationShape, spec.Fields = "klondike-planes-v1", []int{planeCount, packSize}, planeFields
	}
	return &Game{rules: rules, spec: spec}, nil
}

// Rules returns the game's rules.
func (g *Game) Rules() Rules { return g.rules }

// Spec implements env.Game.
func (g *Game) Spec() env.Spec { return g.spec.Clone() }

// NewState returns a *State.
func (g *Game) NewState() env.State {
	s := &State{redealsAtStart: uint8(g.rules.Passes - 1), maxSteps: uint32(g.rules.MaxSteps), rewardCards: g.rules.RewardCards}
	if g.rules.Passes == Unlimited {
		s.redealsAtStart = endlessRedeals
	}
	s.board = board{mode: g.rules.mode(), status: env.Stuck}
	return s
}

// NewView returns a *View.
func (g *Game) NewView() env.View { return &View{} }

// FeatureSets implements env.Featurer.
func (g *Game) FeatureSets() []env.FeatureSet {
	return []env.FeatureSet{
		{Name: "klondike-actions-v1", Size: featureLayout.Size(), Fill: fillFeatures},
		{Name: "klondike-relative-v1", Size: relativeLayout.Size(), Fill: fillRelative},
	}
}
