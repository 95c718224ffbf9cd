package rollout

import (
	"context"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/parallel"
)

// table is where one worker's agent plays.
type table struct {
	game   env.Game
	agent  agents.Agent
	deals  env.Deals
	seed   uint64
	follow func(i int) []env.Action

	estimates, omitActions bool

	slots     []*slot
	questions []agents.Question
	// games holds the range that is being played. One with no Actions is unfinished.
	games []Game
	// actions is room for the finished games' Actions.
	actions []env.Action
}

// slot plays one game at a time.
type slot struct {
	*agents.Runner
	number, index int
	// chosen and toFollow are used only if the job follows other actions.
	chosen, toFollow []env.Action
	probs            []float32
	values           [][]float32
}

// play returns the games from low up to high, or up to the first that an error left unfinished.
func (t *table) play(ctx context.Context, low, high int) ([]Game, error) {
	t.games = slices.Grow(t.games[:0], high-low)[:high-low]
	clear(t.games)
	err := t.playRange(ctx, low, high)
	if unfinished := slices.IndexFunc(t.games, func(g Game) bool { return g.Actions == nil }); unfinished >= 0 {
		return t.games[:unfinished], err
	}
	return t.games, err
}

func (t *table) playRange(ctx context.Context, low, high int) (err error) {
	defer parallel.Recover(&err)
	if batched, ok := t.agent.(agents.BatchAgent); ok {
		return t.playSideBySide(ctx, low, high, max(batched.BatchSize(), 1), batched.ActBatch)
	}
	if t.estimates || t.follow != nil {
		return t.playSideBySide(ctx, low, high, 1, func(q []agents.Question) error { return t.agent.Act(q[0].View, q[0].Rand, q[0].Decision) })
	}
	s := t.slot(0)
	for s.index = low; s.index < high; s.index++ {
		if _, err := s.Play(ctx, t.deals, s.index); err != nil {
			return err
		}
		t.finish(s, low)
	}
	return nil
}

func (t *table) slot(number int) *slot {
	if number == len(t.slots) {
		t.slots = append(t.slots, &slot{Runner: agents.NewRunner(t.game, t.agent, t.seed), number: number})
	}
	return t.slots[number]
}

// playSideBySide keeps up to width games going, and starts the next deal in the slot of each that ends.
func (t *table) playSideBySide(ctx context.Context, low, high, width int, act func([]agents.Question) error) error {
	next := low
	begin := func(s *slot) error {
		s.index, s.chosen, s.probs, s.values = next, s.chosen[:0], s.probs[:0], nil
		if t.follow != nil {
			s.toFollow = t.follow(next)
		}
		next++
		return s.Begin(ctx, t.deals, s.index)
	}
	var busy []*slot
	for next < high && len(busy) < width {
		busy = append(busy, t.slot(len(busy)))
		if err := begin(busy[len(busy)-1]); err != nil {
			return err
		}
	}
	for done := ctx.Done(); len(busy) > 0; {
		select {
		case <-done:
			return context.Cause(ctx)
		default:
		}
		if err := t.step(busy, act); err != nil {
			return err
		}
		goingOn := busy[:0]
		for _, s := range busy {
			if s.Episode().Status != env.Playing {
				t.finish(s, low)
				if next == high {
					continue
				}
				if err := begin(s); err != nil {
					return err
				}
			}
			goingOn = append(goingOn, s)
		}
		busy = goingOn
	}
	return nil
}

// step takes one action in each of the games.
func (t *table) step(busy []*slot, act func([]agents.Question) error) error {
	t.questions = t.questions[:0]
	for _, s := range busy {
		question := s.Question()
		question.Slot = s.number
		t.questions = append(t.questions, question)
	}
	if err := act(t.questions); err != nil && len(busy) == 1 {
		return fmt.Errorf("episode %d: %w", busy[0].Episode().Number, err)
	} else if err != nil {
		return err
	}
	for i, s := range busy {
		d := t.questions[i].Decision
		if t.estimates && d.GiveUp {
			return fmt.Errorf("episode %d: the agent gave up, but a dataset holds whole games", s.Episode().Number)
		}
		if t.estimates && slices.Contains(d.Legal, d.Action) {
			if err := s.keepEstimates(d); err != nil {
				return err
			}
		}
		if t.follow != nil {
			s.follow(d)
		}
		if err := s.Advance(); err != nil {
			return err
		}
	}
	return nil
}

// follow notes the agent's choice, and puts the followed game's in its place.
func (s *slot) follow(d *agents.Decision) {
	step := len(s.chosen)
	s.chosen = append(s.chosen, d.Action)
	d.GiveUp = step == len(s.toFollow)
	if !d.GiveUp {
		d.Action = s.toFollow[step]
	}
}

func (s *slot) keepEstimates(d *agents.Decision) error {
	prob, step := d.Prob(), len(s.probs)
	if err := CheckEstimates(len(d.Legal), prob, d.Values); err != nil {
		return fmt.Errorf("episode %d: step %d: %w", s.Episode().Number, step, err)
	}
	if step == limits.EpisodeSteps {
		return fmt.Errorf("episode %d: step %d: a dataset's episodes have at most %d steps", s.Episode().Number, step, limits.EpisodeSteps)
	}
	s.probs = append(s.probs, prob)
	if len(d.Values) > 0 {
		s.values = append(s.values, make([][]float32, step-len(s.values))...)
		s.values = append(s.values, slices.Clone(d.Values))
	}
	return nil
}

// actionsRoom is how many actions are allocated at a time.
const actionsRoom = 1 << 14

func (t *table) finish(s *slot, low int) {
	chosen := s.Actions()
	if t.follow != nil {
		chosen = s.chosen
	}
	if t.omitActions {
		chosen = nil
	}
	if cap(t.actions)-len(t.actions) <= len(chosen) {
		t.actions = make([]env.Action, 0, max(len(chosen), actionsRoom))
	}
	start := len(t.actions)
	t.actions = append(t.actions, chosen...)
	game := &t.games[s.index-low]
	game.Episode, game.Index, game.Actions = s.Episode(), s.index, slices.Clip(t.actions[start:])
	if t.estimates {
		game.Probs, game.values = slices.Clone(s.probs), s.values
	}
}
