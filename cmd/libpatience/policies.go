//go:build cgo

package main

import (
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/internal/usage"
)

// plainPolicy is a policy as JSON.
type plainPolicy struct {
	Game      string `json:"game"`
	GameName  string `json:"game_name"`
	Features  string `json:"features"`
	ActionSet string `json:"action_set"`
	Training  string `json:"training"`
	Inputs    int    `json:"inputs"`
	Hidden    []int  `json:"hidden"`
	// Weights are float32: each layer's matrix, with a row for each input, and then its bias.
	Weights []byte `json:"weights"`
}

// readPolicy gives the policy that the agent Name plays: a file, or one that ships for the game.
func (s *session) readPolicy(r request) (any, error) {
	p, err := catalog.Policy(s.game, r.Name)
	if err != nil {
		return nil, err
	}
	return plainPolicy{p.Game, p.GameName, p.Features, p.ActionSet, p.Training, p.Inputs, p.Hidden, cast[byte](p.Weights)}, nil
}

// writePolicy saves Policy at Path, if it can be read back.
func (s *session) writePolicy(r request) (any, error) {
	plain := r.Policy
	network, err := policy.NewNetwork(policy.Shape{Inputs: plain.Inputs, Hidden: plain.Hidden}, 0)
	if err != nil {
		return nil, err
	}
	weights := cast[byte](network.Weights)
	if len(plain.Weights) != len(weights) {
		return nil, usage.Errorf("got %d bytes of weights, want %d for these layers", len(plain.Weights), len(weights))
	}
	copy(weights, plain.Weights)
	p := &policy.Policy{Network: network, Game: plain.Game, GameName: plain.GameName, Features: plain.Features, ActionSet: plain.ActionSet, Training: plain.Training}
	data, err := p.Encode()
	if err == nil {
		_, err = policy.Decode(data)
	}
	if err != nil {
		return nil, err
	}
	return nil, p.Save(r.Path)
}
