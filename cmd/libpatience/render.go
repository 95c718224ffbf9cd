//go:build cgo

package main

import (
	"strings"

	"github.com/patience-rl/patience/cmd/internal/look"
	"github.com/patience-rl/patience/env"
)

// look gives what a picture of any table of the game needs.
func (s *session) look(request) (any, error) { return look.Of(s.game), nil }

// describe gives each game's deal, its table as text and as piles, and its legal actions' hand moves.
func (s *session) describe(request) (any, error) {
	all, view := make([]map[string]any, s.Games), s.game.NewView()
	for i := range all {
		state, legal, moves := s.vector.State(i), s.vector.Legal(i), map[int]string{}
		for k, action := range legal {
			moves[s.spec.Choice(legal, k)] = string(state.AppendMoves(nil, action))
		}
		state.ViewInto(view)
		text, piles := s.layOut(view, s.vector.Actions(i))
		all[i] = map[string]any{"deal": s.spec.FormatStart(s.game, s.vector.Deal(i)), "text": text, "piles": piles, "moves": moves}
	}
	return all, nil
}

func (s *session) layOut(view env.View, past []env.Action) (string, []env.Pile) {
	layout := look.Layout(s.game, view, past)
	return strings.Join(layout.Text, "\n") + "\n", layout.Piles
}
