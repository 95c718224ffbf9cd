//go:build cgo

package main

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/text"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

const maxGames = 1 << 18

var (
	autoresets   = map[string]env.Autoreset{"same_step": env.ResetSameStep, "next_step": env.ResetNextStep, "disabled": env.ResetNever}
	illegalRules = map[string]env.OnIllegal{"raise": env.IllegalFails, "lose": env.IllegalLoses, "ignore": env.IllegalIgnored, "replace": env.IllegalReplaced}
)

type options struct {
	Game          string `json:"game"`
	Games         int    `json:"games"`
	Workers       int    `json:"workers"`
	Autoreset     string `json:"autoreset"`
	IllegalAction string `json:"illegal_action"`
	MaxSteps      int    `json:"max_episode_steps"`
	// KeepActions is for a picture of a table, which may depend on them.
	KeepActions bool `json:"keep_actions"`
	// Listing is for the requests for lines.
	env.Listing
}

func (o options) check() error {
	if o.Games < 1 || o.Games > maxGames || o.Workers < 0 || o.Workers > limits.Workers {
		return usage.Errorf("got %d games and %d workers, want 1 to %d games and 0 to %d workers", o.Games, o.Workers, maxGames, limits.Workers)
	}
	if o.MaxSteps < 0 {
		return usage.Errorf("max_episode_steps is %d, want 1 or more", o.MaxSteps)
	}
	_, badAutoreset := lookUp(autoresets, "autoreset", o.Autoreset)
	_, badRule := lookUp(illegalRules, "illegal_action", o.IllegalAction)
	return cmp.Or(badAutoreset, badRule)
}

// session is what a handle stands for.
type session struct {
	options
	turn   sync.Mutex
	ctx    context.Context
	cancel context.CancelFunc

	game    env.Game
	spec    env.Spec
	texts   func() (*text.Texts, error)
	vector  *env.Vector // nil until the first deal
	actions []env.Action
	lines   *env.LineVector // nil until the vector's lines are listed

	// open is the game with view=open, once a critic has asked for it.
	open env.Game

	featured featureBatch
	job      *job
}

// openSession gives a new handle and its game's spec. Given a handle to be like, it
// shares that one's game, which is far quicker, and gives no spec.
func openSession(like uint64, given string) (any, error) {
	o, err := decode(given, options{Games: 1, Autoreset: "same_step", IllegalAction: "lose", Listing: env.Listing{Positions: 100, Most: 64}})
	if err = cmp.Or(err, o.check()); err != nil {
		return nil, err
	}
	game, err := findGame(like, o.Game)
	if err != nil {
		return nil, err
	}
	s := &session{options: o, game: game, spec: game.Spec(), actions: make([]env.Action, o.Games)}
	s.texts = sync.OnceValues(func() (*text.Texts, error) { return text.New(game) })
	s.ctx, s.cancel = context.WithCancel(context.Background())
	reply := map[string]any{"handle": register(s)}
	if like == 0 {
		reply["spec"] = s.spec
	}
	return reply, nil
}

func findGame(like uint64, name string) (env.Game, error) {
	if like == 0 {
		return games.Parse(name)
	}
	s, err := find[*session](like)
	if err != nil {
		return nil, err
	}
	return s.game, nil
}

// replaceVector takes a vector of these deals, but only once it has started.
func (s *session) replaceVector(deals env.Deals, start func(*env.Vector) error) error {
	vector, err := env.NewVector(s.game, deals, s.Games, s.Workers)
	if err != nil {
		return err
	}
	vector.Autoreset, vector.OnIllegal = autoresets[s.Autoreset], illegalRules[s.IllegalAction]
	vector.MaxSteps, vector.KeepActions, vector.NoEmptyMasks = s.MaxSteps, s.KeepActions, true
	if err = start(vector); err == nil {
		s.vector, s.lines = vector, nil
	}
	return err
}

// restart moves each game whose flag in the array is set to its next deal.
func (s *session) restart(r request) (any, error) {
	return nil, s.vector.Restart(cast[bool](r.array), r.batch())
}

// step takes an array of int64, in which the lowest int64 leaves its game as it is.
func (s *session) step(r request) (any, error) {
	choices, chosen := s.spec.MaskSize(), s.actions[:0]
	for i, action := range cast[int64](r.array) {
		if uint64(action) >= uint64(choices) {
			if action != math.MinInt64 {
				return nil, usage.Errorf("game %d: the action is %d, want a number from 0 to %d", i, action, choices-1)
			}
			action = int64(env.Skip)
		}
		chosen = append(chosen, env.Action(action))
	}
	return nil, s.vector.Step(chosen, r.batch())
}

// masks writes the masks again, into the array.
func (s *session) masks(r request) (any, error) { return nil, s.vector.Masks(r.array) }

// save gives the games as they stand, for the request deal.
func (s *session) save(request) (any, error) { return s.vector.Save() }
