package match

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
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
	pack           Pack
	agent, sampler agents.Agent
	rng            env.Rand
}

// Adviser starts on an episode with the randomness that an evaluation would give it.
func (c Coach) Adviser(episode int64) *Adviser {
	a := &Adviser{game: c.Game, pack: PackOf(c.Game), agent: c.Player.New(), rng: agents.EpisodeRand(c.Seed, episode)}
	if c.Sampler != nil {
		a.sampler = c.Sampler.New()
	}
	return a
}

// Advice ranks an agent's actions, with the one that it takes first. It is
// empty where the agent has nothing to play.
type Advice []Choice

// Choice is one action.
type Choice struct {
	Spelling
	Prob float64
	// Value is the agent's estimate of the chance of a win, if Valued.
	Value  float64
	Valued bool
}

// Advise asks the agent about a position, of which it gets only a View.
func (a *Adviser) Advise(position env.State) (Advice, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	state, err := a.ownCopy(position)
	if err != nil || state.Status() != env.Playing {
		return nil, err
	}
	view := a.game.NewView()
	state.ViewInto(view)
	var d agents.Decision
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
	return rank(a.pack, state, &d)
}

// ownCopy returns the position in the agent's game.
func (a *Adviser) ownCopy(position env.State) (env.State, error) {
	from, ok := position.(*klondike.State)
	if !ok {
		return position, nil
	}
	var table klondike.Table
	from.Table(&table)
	state := a.game.NewState().(*klondike.State)
	return state, state.SetTable(&table)
}

func rank(pack Pack, state env.State, d *agents.Decision) (Advice, error) {
	taken := slices.Index(d.Legal, d.Action)
	if taken < 0 {
		return nil, fmt.Errorf("the agent chose %w %d", env.ErrIllegalAction, d.Action)
	}
	advice := make(Advice, len(d.Legal))
	advice[taken].Prob = 1
	for i, action := range d.Legal {
		advice[i].Spelling = pack.spell(state, action)
		if i < len(d.Probs) {
			advice[i].Prob = float64(d.Probs[i])
		}
		if i < len(d.Values) {
			advice[i].Value, advice[i].Valued = float64(d.Values[i]), true
		}
	}
	if len(advice[taken].Moves) == 0 {
		return nil, nil // it resigns
	}
	advice[0], advice[taken] = advice[taken], advice[0]
	slices.SortStableFunc(advice[1:], func(a, b Choice) int {
		return cmp.Or(cmp.Compare(b.Prob, a.Prob), cmp.Compare(b.Value, a.Value))
	})
	return advice, nil
}
