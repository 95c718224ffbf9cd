package match

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// Coach is an agent that gives hints.
type Coach struct {
	// Game is the game that the agent plays, whose actions need not be hand moves.
	Game   env.Game
	Player agents.Player
	// Sampler, if set, is the same policy at temperature 1. It supplies the
	// probabilities that one which always plays its best action does not have.
	Sampler *agents.Player
	Seed    uint64
}

// Adviser is a Coach at work on one deal. It is safe for concurrent use.
type Adviser struct {
	mutex          sync.Mutex
	game           env.Game
	agent, sampler agents.Agent
	// forecaster is nil unless the agent compares lines.
	forecaster *Forecaster
	// Each hint of a search starts from firstRand, as advise does.
	rng, firstRand env.Rand
	// expected is the observation that the last advice leads to. At any other, an agent with a memory starts afresh.
	expected []uint8
}

// Adviser starts on an episode with the randomness that an evaluation would give it.
func (c Coach) Adviser(episode int64) *Adviser {
	a := &Adviser{game: c.Game, agent: c.Player.New(), rng: agents.EpisodeRand(c.Seed, episode)}
	a.forecaster, a.firstRand = NewForecaster(c.Game, a.agent), a.rng
	if c.Sampler != nil {
		a.sampler = c.Sampler.New()
	}
	return a
}

// Advice ranks an agent's actions, with the one that it takes first. It is
// empty where the agent has nothing to play.
type Advice []Choice

// Choice is one action, or one of a search's lines.
type Choice struct {
	Spelling
	Prob float64
	Estimate
}

// Hint is a search's Forecast, and any other agent's Advise.
func (a *Adviser) Hint(ctx context.Context, position env.State) (Advice, error) {
	if a.forecaster == nil {
		return a.Advise(ctx, position)
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	state, err := a.ownCopy(position)
	if err != nil {
		return nil, err
	}
	rng := a.firstRand
	a.expected = nil
	forecast, err := a.forecaster.Forecast(ctx, viewOf(a.game, state), &rng)
	return forecast.Advice, err
}

// Advise asks the agent for its action in a position, of which it gets only a View.
func (a *Adviser) Advise(ctx context.Context, position env.State) (Advice, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	state, err := a.ownCopy(position)
	if err != nil || state.Status() != env.Playing {
		return nil, err
	}
	view := viewOf(a.game, state)
	d := agents.Decision{Start: !slices.Equal(observe(a.game, state), a.expected)}
	d.SetContext(ctx)
	if err := d.Ask(a.agent, view, &a.rng); err != nil {
		return nil, err
	}
	if a.sampler != nil && len(d.Probs) == 0 {
		var sampled agents.Decision
		if err := sampled.Ask(a.sampler, view, new(env.Rand)); err != nil {
			return nil, err
		}
		d.Probs = sampled.Probs
	}
	if a.forecaster != nil {
		d.Values = nil // they rank its actions, but only a forecast's chances come true
	}
	advice, err := rank(a.game, state, &d)
	if err == nil {
		_, err = state.Apply(d.Action)
		a.expected = observe(a.game, state)
	}
	return advice, err
}

func observe(game env.Game, state env.State) []uint8 {
	observation := make([]uint8, game.Spec().ObservationSize())
	viewOf(game, state).Encode(observation)
	return observation
}

// ownCopy returns the position in the agent's game.
func (a *Adviser) ownCopy(position env.State) (env.State, error) {
	state := a.game.NewState()
	if playable, ok := a.game.(env.HandPlayable); ok {
		return state, playable.CopyTable(state, position)
	}
	state.CopyFrom(position)
	return state, nil
}

func rank(game env.Game, state env.State, d *agents.Decision) (Advice, error) {
	taken := slices.Index(d.Legal, d.Action)
	if d.BadReply {
		return nil, errors.New("the agent's replies named no legal move")
	} else if taken < 0 {
		return nil, fmt.Errorf("the agent chose %w %d", env.ErrIllegalAction, d.Action)
	}
	advice := make(Advice, len(d.Legal))
	advice[taken].Prob = 1
	for i, action := range d.Legal {
		advice[i].Spelling = spell(game, state, action)
		if i < len(d.Probs) {
			advice[i].Prob = float64(d.Probs[i])
		}
		if i < len(d.Values) {
			advice[i].Estimate = estimateOf(game, state, float64(d.Values[i]), env.ScoringOf(game).Cards)
		}
	}
	if len(advice[taken].Moves) == 0 {
		return nil, nil // it resigns
	}
	advice[0], advice[taken] = advice[taken], advice[0]
	valueOf := func(c Choice) float64 { return *cmp.Or(c.Cards, c.Chance, new(0.0)) }
	slices.SortStableFunc(advice[1:], func(a, b Choice) int {
		return cmp.Or(cmp.Compare(b.Prob, a.Prob), cmp.Compare(valueOf(b), valueOf(a)))
	})
	return advice, nil
}
