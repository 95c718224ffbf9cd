//go:build cgo

package main

import (
	"encoding/binary"
	"encoding/json"

	"github.com/patience-rl/patience/env"
)

// featureSets lists each set's name and size, the default first.
func (s *session) featureSets(arguments) ([]byte, error) {
	first, err := env.FindFeatureSet(s.game, env.DefaultFeatures)
	if err != nil {
		return nil, err
	}
	sets := [][]any{{first.Name, first.Size}}
	for _, set := range env.FeatureSets(s.game) {
		if set.Name != first.Name {
			sets = append(sets, []any{set.Name, set.Size})
		}
	}
	return json.Marshal(sets)
}

// features gives the set Name for all games, as a featureBatch.
func (s *session) features(args arguments) ([]byte, error) {
	set, err := env.FindFeatureSet(s.game, args.Name)
	if err != nil {
		return nil, err
	}
	batch, view := newFeatureBatch(set, s.spec), s.game.NewView()
	for game := range s.Games {
		s.vector.State(game).ViewInto(view)
		batch.add(view, s.vector.Legal(game))
	}
	return batch.appendTo(nil), nil
}

// featureBatch gathers the features of some games.
type featureBatch struct {
	set                                                    env.FeatureSet
	spec                                                   env.Spec
	one                                                    env.Features
	owners, actions, inputs, offsets, shared, sharedStarts []int32
}

func newFeatureBatch(set env.FeatureSet, spec env.Spec) *featureBatch {
	return &featureBatch{set: set, spec: spec, offsets: []int32{0}, sharedStarts: []int32{0}}
}

func (b *featureBatch) add(view env.View, legal []env.Action) {
	if len(legal) > 0 {
		b.set.Fill(view, legal, &b.one)
		b.shared = appendWide(b.shared, b.one.Shared)
	}
	for i := range legal {
		b.actions = append(b.actions, int32(b.spec.Choice(legal, i)))
		b.inputs = appendWide(b.inputs, b.one.Of(i))
		b.owners, b.offsets = append(b.owners, int32(len(b.sharedStarts)-1)), append(b.offsets, int32(len(b.inputs)))
	}
	b.sharedStarts = append(b.sharedStarts, int32(len(b.shared)))
}

// appendTo writes six arrays of int32, each after its length: every legal action's
// game and choice; the actions' inputs and the offsets between actions; the
// shared inputs and the offsets between games.
func (b *featureBatch) appendTo(reply []byte) []byte {
	for _, array := range [][]int32{b.owners, b.actions, b.inputs, b.offsets, b.shared, b.sharedStarts} {
		reply = binary.NativeEndian.AppendUint32(reply, uint32(len(array)))
		reply, _ = binary.Append(reply, binary.NativeEndian, array) // int32 always encodes
	}
	return reply
}

func appendWide(dst []int32, numbers []uint16) []int32 {
	for _, number := range numbers {
		dst = append(dst, int32(number))
	}
	return dst
}
