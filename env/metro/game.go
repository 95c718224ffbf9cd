// Package metro is the game of Metro Solo, played with 52 London Underground
// stations: a card goes on a pile whose top shares a line with it.
//
// Agents that want more than the observation assert their env.View to a
// [*View], and read its [Table]. To read the rules, start at state.go.
package metro

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/internal/settings"
)

// Rules selects one Metro Solo game. The zero value is the preset "metro".
// A bool is true for the second of its choices. Ids list the fields in this order.
type Rules struct {
	OptionalPlay bool `name:"play" choices:"forced optional" help:"whether a card that fits must be played"`
	// JoinedNorthern merges lines whose names differ only in a final bracket.
	JoinedNorthern bool `name:"northern" choices:"split joined" help:"whether the Northern line's branches count as two lines"`
	// Pack is nil for the built-in pack.
	Pack        Pack `name:"pack" values:"builtin, a CSV file" help:"the 52 stations"`
	RewardCards bool `name:"reward" choices:"win cards" help:"1 for a win, or each change in the share of cards placed"`
	Open        bool `name:"view" choices:"hidden open" help:"the player knows the cards seen so far, or all of them"`
	// Observation is env.Cells, which "" means too, env.Planes or env.Moves.
	Observation string `name:"observation" choices:"cells planes moves" help:"small numbers for each card, planes of 0 and 1, or facts of each legal action"`
}

// id leaves out the default observation, as ids of version 1 had no such option.
func (r Rules) id() string {
	return strings.TrimSuffix(settings.Format("metro-v1", &r, nil), ",observation=cells")
}

// name has the options that differ from the preset's, and a hash in place of a whole pack.
func (r Rules) name() string {
	name := settings.Format("metro", &r, &Rules{Observation: env.Cells})
	return strings.Replace(name, r.Pack.String(), fmt.Sprintf("custom-%.4x", sha256.Sum256(r.Pack.CSV())), 1)
}

// Game is Metro Solo under one set of Rules.
type Game struct {
	// matches is indexed by card, and is empty for Unknown.
	matches [64]uint64
	names   names
	rules   Rules
	spec    env.Spec
	// encodings are kept, as an agent asks for them for each game that it plays side by side.
	encodings []env.Encoding
	listed    sync.Once
}

// New returns the game with those rules.
func New(rules Rules) (*Game, error) {
	if rules.Pack == nil {
		rules.Pack = BuiltinPack()
	}
	var err error
	if rules.Pack, _, err = rules.Pack.standard(); err != nil {
		return nil, err
	}
	rules.Observation = cmp.Or(rules.Observation, env.Cells)
	if err := settings.Check(&rules); err != nil {
		return nil, fmt.Errorf("metro: %w", err)
	}
	return &Game{rules: rules, names: rules.Pack.names(), matches: rules.Pack.matches(rules.JoinedNorthern), spec: rules.spec(rules.Observation)}, nil
}

// spec describes the game with these rules and that kind of observation.
func (r Rules) spec(observation string) env.Spec {
	r.Observation = observation
	names := make([]string, PackSize)
	for card := range names {
		names[card] = strconv.Itoa(card)
	}
	spec := env.Spec{
		ID:               r.id(),
		Name:             r.name(),
		Encoding:         "metro-observation-v1",
		ActionSet:        "metro-v1",
		ObservationShape: []int{observationSize},
		Fields:           fields,
		Actions:          int(Draw) + 1,
		ActionRanges:     actionRanges,
		Cards:            names,
		CardsToPlace:     stockSize,
	}
	switch observation {
	case env.Planes:
		spec.Encoding, spec.ObservationShape, spec.Fields = "metro-planes-v1", []int{planeCount, PackSize}, planeFields
	case env.Moves:
		spec = spec.WithRows("metro-moves-v1", mostActions, rowFacts[:], positionFacts[:])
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

// Rules returns the game's rules. Callers must not change their Pack.
func (g *Game) Rules() Rules { return g.rules }

// Matches returns the other cards that share a line with card, as a set in
// which card c is bit c.
func (g *Game) Matches(card Card) uint64 { return g.matches[card&63] }

// Scoring implements env.Scored.
func (g *Game) Scoring() env.Scoring { return env.Scoring{Cards: g.rules.RewardCards} }

// Spec implements env.Game.
func (g *Game) Spec() env.Spec { return g.spec.Clone() }

// NewState returns a *State.
func (g *Game) NewState() env.State { return &State{board: board{game: g, status: env.Stuck}} }

// NewView returns a *View.
func (g *Game) NewView() env.View { return &View{board{game: g}} }

// CanLoop implements env.Plannable.
func (g *Game) CanLoop() bool { return false }

// Unseen implements env.Plannable.
func (g *Game) Unseen(view env.View) int { return cardset.Count(view.(*View).unseenCards()) }

// Alike implements env.Plannable.
func (g *Game) Alike(_, _ env.Action) bool { return false }

// FeatureSets implements env.Featurer.
func (g *Game) FeatureSets() []env.FeatureSet {
	return []env.FeatureSet{
		{Name: "metro-actions-v1", Size: featureLayout.Size(), Fill: fillFeatures},
		{Name: "metro-relative-v1", Size: relativeLayout.Size(), Fill: g.fillRelative},
	}
}
