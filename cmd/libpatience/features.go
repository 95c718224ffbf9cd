//go:build cgo

package main

import (
	"encoding/binary"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

// featureSets lists each set's name and size, after those of the default.
func (s *session) featureSets(request) (any, error) {
	first, err := env.FindFeatureSet(s.game, env.DefaultFeatures)
	if err != nil {
		return nil, err
	}
	sets := [][]any{{first.Name, first.Size}}
	for _, set := range env.FeatureSets(s.game) {
		sets = append(sets, []any{set.Name, set.Size})
	}
	return sets, nil
}

// features gives the set Name for all games, as a featureBatch.
func (s *session) features(r request) (_ any, err error) {
	s.featured.session, s.featured.choices = s, s.spec
	if s.featured.set, err = env.FindFeatureSet(s.game, r.Name); err != nil {
		return nil, err
	}
	return s.featured.appendTo(nil, s.Games, func(game int, view env.View) (env.View, []env.Action) {
		s.vector.State(game).ViewInto(view)
		return view, s.vector.Legal(game)
	})
}

// featureBatch works out the features of some games, on the session's workers.
type featureBatch struct {
	session *session
	set     env.FeatureSet
	choices env.Spec
	games   []featuredGame
}

type featuredGame struct {
	env.Features
	legal []env.Action
}

// appendTo writes six arrays of int32, each after its length: every legal action's
// game and choice; the actions' inputs and the offsets between actions; the shared
// inputs and the offsets between games. position may fill the view that it is lent.
func (b *featureBatch) appendTo(reply []byte, count int, position func(int, env.View) (env.View, []env.Action)) ([]byte, error) {
	const slowGamesInRange = 64
	b.games = slices.Grow(b.games[:0], count)[:count]
	err := parallel.Ranges(b.session.ctx, count, b.session.Workers, slowGamesInRange, func(low, high int) error {
		spare := b.session.game.NewView()
		for i := low; i < high; i++ {
			view, legal := position(i, spare)
			b.games[i].Reset()
			b.games[i].legal = legal
			if len(legal) > 0 {
				b.set.Fill(view, legal, &b.games[i].Features)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var owners, actions, inputs, shared []int32
	offsets, sharedStarts := []int32{0}, []int32{0}
	for owner := range b.games {
		game := &b.games[owner]
		for i := range game.legal {
			owners, actions = append(owners, int32(owner)), append(actions, int32(b.choices.Choice(game.legal, i)))
			inputs = appendWide(inputs, game.Of(i))
			offsets = append(offsets, int32(len(inputs)))
		}
		shared = appendWide(shared, game.Shared)
		sharedStarts = append(sharedStarts, int32(len(shared)))
	}
	for _, array := range [][]int32{owners, actions, inputs, offsets, shared, sharedStarts} {
		reply = binary.NativeEndian.AppendUint32(reply, uint32(len(array)))
		reply = append(reply, cast[byte](array)...)
	}
	return reply, nil
}

func appendWide(dst []int32, numbers []uint16) []int32 {
	for _, number := range numbers {
		dst = append(dst, int32(number))
	}
	return dst
}
