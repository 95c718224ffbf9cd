//go:build cgo

package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/patience-rl/patience/cmd/internal/look"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// replay takes each list of Actions on its one of the Deals. It gives every
// game's observation before each action and after the last, and then every game's last mask.
func (s *session) replay(args arguments) ([]byte, error) {
	deals := args.Deals
	if len(deals) != len(args.Actions) {
		return nil, usage.Errorf("got %d deals and %d lists of actions", len(deals), len(args.Actions))
	}
	var observations []uint8
	state, view, cells, choices := s.game.NewState(), s.game.NewView(), s.spec.ObservationSize(), s.spec.MaskSize()
	observe := func(int) error {
		observations = slices.Grow(observations, cells)[:len(observations)+cells]
		state.ViewInto(view)
		view.Encode(observations[len(observations)-cells:])
		return nil
	}
	masks := make([]uint8, len(deals)*choices)
	for i, text := range deals {
		deal, err := env.ParseStart(s.game, text)
		if err != nil {
			return nil, err
		}
		if err := env.Replay(state, deal, args.Actions[i], observe); err != nil {
			return nil, err
		}
		_ = observe(len(args.Actions[i]))
		s.spec.FillMask(masks[i*choices:][:choices], env.MaskedActions(nil, view, state.Status()))
	}
	return append(observations, masks...), nil
}

// position takes one list of Actions on one of Deals, and gives the table as text: as the player has "seen" it, and "whole".
func (s *session) position(args arguments) ([]byte, error) {
	if len(args.Deals) != 1 || len(args.Actions) != 1 {
		return nil, usage.Errorf("want one deal and one list of actions")
	}
	deal, err := env.ParseStart(s.game, args.Deals[0])
	if err != nil {
		return nil, err
	}
	state, view := s.game.NewState(), s.game.NewView()
	if err := env.Replay(state, deal, args.Actions[0], nil); err != nil {
		return nil, err
	}
	state.ViewInto(view)
	seen := strings.Join(look.Layout(s.game, view, args.Actions[0]).Text, "\n") + "\n"
	return json.Marshal(map[string]string{"seen": seen, "whole": env.FormatState(s.game, state)})
}
