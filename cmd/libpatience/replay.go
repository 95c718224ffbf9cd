//go:build cgo

package main

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/text"
	"github.com/patience-rl/patience/internal/usage"
)

// replayed is a position of a recorded game, with the actions before it and those to come.
type replayed struct {
	game         int
	state        env.State
	view         env.View
	past, toCome []env.Action
}

// replayEach takes each list of Actions on its one of the Deals. It calls visit before each action, and after the last.
func (s *session) replayEach(r request, visit func(replayed)) error {
	if len(r.Deals) != len(r.Actions) {
		return usage.Errorf("got %d deals and %d lists of actions", len(r.Deals), len(r.Actions))
	}
	state, view := s.game.NewState(), s.game.NewView()
	for game, actions := range r.Actions {
		before := func(step int) error {
			state.ViewInto(view)
			visit(replayed{game, state, view, actions[:step], actions[step:]})
			return nil
		}
		deal, err := env.ParseStart(s.game, r.Deals[game])
		if err != nil {
			return err
		}
		if err := env.Replay(state, deal, actions, before); err != nil {
			return err
		}
		_ = before(len(actions))
	}
	return nil
}

// replay gives the observation of every position, and then every game's last mask.
func (s *session) replay(r request) (any, error) {
	var observations []uint8
	cells, choices := s.spec.ObservationSize(), s.spec.MaskSize()
	masks := make([]uint8, len(r.Deals)*choices)
	err := s.replayEach(r, func(p replayed) {
		if len(p.past) == 0 {
			observations = slices.Grow(observations, (len(p.toCome)+1)*cells)
		}
		observations = observations[:len(observations)+cells]
		p.view.Encode(observations[len(observations)-cells:])
		if len(p.toCome) == 0 {
			s.spec.FillMask(masks[p.game*choices:][:choices], env.MaskedActions(nil, p.view, p.state.Status()))
		}
	})
	return append(observations, masks...), err
}

// positions gives each game's last table as text: as the player has "seen" it, and "whole".
func (s *session) positions(r request) (any, error) {
	texts := make([]map[string]string, len(r.Deals))
	return texts, s.replayEach(r, func(p replayed) {
		if len(p.toCome) == 0 {
			seen, _ := s.layOut(p.view, p.past)
			texts[p.game] = map[string]string{"seen": seen, "whole": env.FormatState(s.game, p.state)}
		}
	})
}

// transcribe gives each game's choices, as pairs of a text and its move.
func (s *session) transcribe(r request) (any, error) {
	texts, err := s.texts()
	if err != nil {
		return nil, err
	}
	games := make([][][2]string, len(r.Deals))
	return games, s.replayEach(r, func(p replayed) {
		if legal := p.state.Legal(nil); len(legal) > 1 && len(p.toCome) > 0 && slices.Contains(legal, p.toCome[0]) {
			asked := texts.Turn(text.Dialogue{HasReplied: len(games[p.game]) > 0}, p.view, env.Playing)
			games[p.game] = append(games[p.game], [2]string{asked, texts.Moves(p.toCome[:1])[0]})
		}
	})
}
