//go:build cgo

package main

import (
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/text"
)

// turn is what comes of a reply. The caller is to take its Choices, and to send its Dialogue with the next reply.
type turn struct {
	Dialogue   text.Dialogue `json:"dialogue"`
	Choices    []int         `json:"choices"`
	HandMoves  []string      `json:"hand_moves"`
	Text       string        `json:"text"`
	LegalMoves []string      `json:"legal_moves"`
	EndReason  string        `json:"end_reason"`
}

// talk works out the turn that follows Reply in the first game, or without one the game's first turn. It changes no game.
func (s *session) talk(r request) (any, error) {
	texts, err := s.texts()
	if err != nil {
		return nil, err
	}
	t := turn{Dialogue: r.Dialogue, Choices: []int{}, HandMoves: []string{}}
	state, next := s.game.NewState(), s.game.NewState()
	state.CopyFrom(s.vector.State(0))
	legal := state.Legal(nil)
	action, goesOn := env.Action(0), len(legal) == 1
	if r.Reply != nil {
		action, goesOn = texts.Hear(&t.Dialogue, *r.Reply, legal)
	}
	for ; goesOn; goesOn = len(legal) == 1 {
		if len(legal) == 1 {
			action = legal[0]
		}
		next.CopyFrom(state)
		_, _ = next.Apply(action) // it is legal
		// The first turn leaves a move to be made, as a reset cannot end a game.
		if r.Reply == nil && next.Status() != env.Playing {
			break
		}
		t.Choices = append(t.Choices, s.spec.Choice(legal, slices.Index(legal, action)))
		t.HandMoves = append(t.HandMoves, strings.Fields(string(state.AppendMoves(nil, action)))...)
		state, next = next, state
		legal = state.Legal(nil)
	}
	status, view := state.Status(), s.game.NewView()
	if t.Dialogue.IsLost() {
		status, legal = env.BadReplies, nil
	}
	state.ViewInto(view)
	t.Text, t.LegalMoves, t.EndReason = texts.Turn(t.Dialogue, view, status), texts.Moves(legal), status.String()
	return t, nil
}
