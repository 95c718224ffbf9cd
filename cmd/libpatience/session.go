//go:build cgo

package main

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/text"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

const (
	maxGames = 1 << 18
	// gamesInRange is enough quick work to repay a goroutine.
	gamesInRange = 256
	// endless is more deals than a split's games will ever get through.
	endless = 1 << 62
)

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
	// Listing is for patience_list_lines.
	env.Listing
	// Like, in place of Game, is a handle whose game to share, which is far quicker.
	Like uint64 `json:"like"`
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
	deals   env.Deals
	vector  *env.Vector // nil until the first deal
	actions []env.Action
	lines   *env.LineVector

	// open is the game with view=open, once a critic has asked for it.
	open env.Game

	featured *featureBatch
	job      *job
}

func newSession(given string) (*session, error) {
	s := &session{options: options{Games: 1, Autoreset: "same_step", IllegalAction: "raise", Listing: env.Listing{Positions: 100, Most: 64}}}
	if err := decode(given, &s.options); err != nil {
		return nil, err
	}
	if s.Games < 1 || s.Games > maxGames || s.Workers < 0 || s.Workers > limits.Workers {
		return nil, usage.Errorf("got %d games and %d workers, want 1 to %d games and 0 to %d workers", s.Games, s.Workers, maxGames, limits.Workers)
	}
	if _, err := lookUp(autoresets, "autoreset", s.Autoreset); err != nil {
		return nil, err
	}
	if _, err := lookUp(illegalRules, "illegal_action", s.IllegalAction); err != nil {
		return nil, err
	}
	if s.MaxSteps < 0 {
		return nil, usage.Errorf("max_episode_steps is %d, want 1 or more", s.MaxSteps)
	}
	if err := s.findGame(); err != nil {
		return nil, err
	}
	s.spec, s.actions = s.game.Spec(), make([]env.Action, s.Games)
	s.texts = sync.OnceValues(func() (*text.Texts, error) { return text.New(s.game) })
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

func (s *session) findGame() (err error) {
	if s.Like == 0 {
		s.game, err = games.Parse(s.Game)
		return err
	}
	return withSession(s.Like, func(like *session) error {
		s.game = like.game
		return nil
	})
}

func decode(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return usage.Errorf("bad arguments: %w", err)
	}
	return nil
}

func lookUp[T any](table map[string]T, what, key string) (T, error) {
	value, found := table[key]
	if !found {
		return value, usage.Errorf("%s is %.40q, want one of %s", what, key, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
	}
	return value, nil
}

// deal replaces the vector, but only once the new one has started.
func (s *session) deal(text string, batch *env.Batch) error {
	var choice struct {
		dealChoice
		// First, if set, is the index among the deals at which each game starts.
		// A game with env.GoOn there goes on, and the deals are then those dealt last.
		First []int  `json:"first"`
		Saved string `json:"saved"`
		// Alone has each game go on to the very next deal, as a single game does.
		Alone bool `json:"alone"`
	}
	if err := decode(text, &choice); err != nil {
		return err
	}
	if s.vector != nil && choice.Saved == "" && slices.Contains(choice.First, env.GoOn) {
		return s.vector.ResetAt(choice.First, batch)
	}
	deals, err := choice.deals(s.game, endless)
	if err != nil {
		return err
	}
	vector, err := s.newVector(deals)
	if err != nil {
		return err
	}
	if choice.Alone {
		vector.Stride = 1
	}
	switch {
	case choice.Saved != "":
		err = vector.Restore([]byte(choice.Saved), batch)
	case choice.First != nil:
		err = vector.ResetAt(choice.First, batch)
	default:
		err = vector.Reset(batch)
	}
	if err == nil {
		s.vector, s.deals = vector, deals
	}
	return err
}

func (s *session) newVector(deals env.Deals) (*env.Vector, error) {
	vector, err := env.NewVector(s.game, deals, s.Games, s.Workers)
	if err == nil {
		vector.Autoreset, vector.OnIllegal = autoresets[s.Autoreset], illegalRules[s.IllegalAction]
		vector.MaxSteps, vector.KeepActions, vector.NoEmptyMasks = s.MaxSteps, s.KeepActions, true
	}
	return vector, err
}

var errNotDealt = usage.Errorf("the games have not been dealt; reset them first")

func (s *session) checkCount(count int, what string) error {
	if s.vector == nil {
		return errNotDealt
	}
	if count != s.Games {
		return usage.Errorf("got %d %s, want one for each of %d games", count, what, s.Games)
	}
	return nil
}

func (s *session) restart(flags []uint8, batch *env.Batch) error {
	if err := s.checkCount(len(flags), "flags"); err != nil {
		return err
	}
	chosen := make([]bool, len(flags))
	for i, flag := range flags {
		chosen[i] = flag != 0
	}
	return s.vector.Restart(chosen, batch)
}

func (s *session) step(actions []int64, batch *env.Batch) error {
	if err := s.checkCount(len(actions), "actions"); err != nil {
		return err
	}
	choices, chosen := s.spec.MaskSize(), s.actions[:len(actions)]
	for i, action := range actions {
		if uint64(action) >= uint64(choices) {
			if action != math.MinInt64 {
				return usage.Errorf("game %d: the action is %d, want a number from 0 to %d", i, action, choices-1)
			}
			action = int64(env.Skip)
		}
		chosen[i] = env.Action(action)
	}
	return s.vector.Step(chosen, batch)
}

func (s *session) masks(dst []uint8) error {
	if s.vector == nil {
		return errNotDealt
	}
	return s.vector.Masks(dst)
}

func (s *session) dealNumbers(dst []int64) error {
	if err := s.checkCount(len(dst), "places for numbers"); err != nil {
		return err
	}
	for i := range dst {
		dst[i] = s.vector.Episode(i)
		if s.vector.IsCopy(i) {
			dst[i] = -1
		}
	}
	return nil
}
