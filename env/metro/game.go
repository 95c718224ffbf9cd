// Package metro is the game of Metro Solo, played with 52 London Underground
// stations: a card goes on a pile whose top shares a line with it.
//
// Agents that want more than the observation assert their env.View to a
// [*View], and read its [Table]. To read the rules, start at state.go.
package metro

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/options"
)

// Rules selects one Metro Solo game. The zero value is the preset "metro".
type Rules struct {
	// OptionalPlay allows a draw while the top card fits a pile.
	OptionalPlay bool
	// JoinedNorthern merges lines whose names differ only in a final bracket.
	JoinedNorthern bool
	// Pack is nil for the built-in pack.
	Pack Pack
	// RewardCards rewards each change in the share of cards placed, not the win.
	RewardCards bool
	// Open shows the player every card.
	Open bool
	// Observation is env.Cells, which "" means too, env.Planes or env.Moves.
	Observation string
}

func (r Rules) items(pack string) []string {
	return []string{
		"play=" + options.Pick(r.OptionalPlay, "forced", "optional"),
		"northern=" + options.Pick(r.JoinedNorthern, "split", "joined"),
		"pack=" + pack,
		"reward=" + options.Pick(r.RewardCards, "win", "cards"),
		"view=" + options.Pick(r.Open, "hidden", "open"),
		"observation=" + cmp.Or(r.Observation, env.Cells),
	}
}

// id leaves out the default observation, as ids of version 1 had no such option.
func (r Rules) id(pack string) string {
	return strings.TrimSuffix("metro-v1:"+strings.Join(r.items(pack), ","), ",observation=cells")
}

// Game is Metro Solo under one set of Rules.
type Game struct {
	// matches is indexed by card, and is empty for Unknown.
	matches [64]uint64
	names   names
	rules   Rules
	spec    env.Spec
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
	game := &Game{rules: rules, names: rules.Pack.names(), matches: rules.Pack.matches(rules.JoinedNorthern), spec: rules.spec(rules.Observation)}
	if _, err := env.FindEncoding(game, rules.Observation); err != nil {
		return nil, err
	}
	return game, nil
}

// spec describes the game with these rules and that kind of observation.
func (r Rules) spec(observation string) env.Spec {
	r.Observation = observation
	packID, packName := "builtin", "builtin"
	if text := r.Pack.CSV(); !bytes.Equal(text, builtinCSV) {
		packID = "base64:" + base64.RawURLEncoding.EncodeToString(text)
		packName = fmt.Sprintf("custom-%.4x", sha256.Sum256(text))
	}
	names := make([]string, PackSize)
	for card := range names {
		names[card] = strconv.Itoa(card)
	}
	spec := env.Spec{
		ID:               r.id(packID),
		Name:             options.Name("metro", r.items(packName), Rules{}.items("builtin")),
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

// Encodings implements env.Encoder.
func (g *Game) Encodings() []env.Encoding {
	encoding := func(kind string, encode func(*View, []uint8)) env.Encoding {
		return env.Encoding{Kind: kind, Spec: g.rules.spec(kind), Encode: func(view env.View, dst []uint8) { encode(view.(*View), dst) }}
	}
	return []env.Encoding{
		encoding(env.Cells, (*View).encodeCells), encoding(env.Planes, (*View).encodePlanes), encoding(env.Moves, (*View).encodeMoves),
	}
}

// Rules returns the game's rules. Callers must not change their Pack.
func (g *Game) Rules() Rules { return g.rules }

// Matches returns the other cards that share a line with card, as a set in
// which card c is bit c.
func (g *Game) Matches(card Card) uint64 { return g.matches[card&63] }

// Spec implements env.Game.
func (g *Game) Spec() env.Spec { return g.spec.Clone() }

// NewState returns a *State.
func (g *Game) NewState() env.State { return &State{board: board{game: g, status: env.Stuck}} }

// NewView returns a *View.
func (g *Game) NewView() env.View { return &View{board{game: g}} }

// Warnings implements env.Warner.
func (g *Game) Warnings() (warnings []string) {
	for _, warning := range g.rules.Pack.Warnings() {
		warnings = append(warnings, "in the pack, "+warning)
	}
	return warnings
}

// CanLoop implements env.Plannable.
func (g *Game) CanLoop() bool { return false }

// Unseen implements env.Plannable.
func (g *Game) Unseen(view env.View) int { return bits.OnesCount64(view.(*View).unseenCards()) }

// Alike implements env.Plannable.
func (g *Game) Alike(_, _ env.Action) bool { return false }

// FeatureSets implements env.Featurer.
func (g *Game) FeatureSets() []env.FeatureSet {
	return []env.FeatureSet{
		{Name: "metro-actions-v1", Size: featureLayout.Size(), Fill: fillFeatures},
		{Name: "metro-relative-v1", Size: relativeLayout.Size(), Fill: g.fillRelative},
	}
}
