package train

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

// This file keeps the workers busy while PPO collects its games. A worker plays
// as many groups side by side as its model wants, and a group's random numbers
// are its own, so nothing depends on the number of workers.

// playGroups fills every group with its replays of its deal.
func (t *ppo) playGroups(ctx context.Context, run *Run) error {
	starts, err := t.starts.choose(run, len(t.groups))
	if err != nil {
		return err
	}
	width := max(t.model.NewPredictor().BatchSize(), 1)
	// Even a short batch is split, so that it has work for more than one core.
	width = min(width, (len(t.groups)-1)/t.Threads+1)
	return inParallel(ctx, len(t.groups), max(width, 2/t.Replays), run.options.Workers, func() func(low, high int) error {
		w := &actor{config: t.PPOConfig, predictor: t.model.NewPredictor()}
		for range width {
			w.seats = append(w.seats, newSeat(run))
		}
		return func(low, high int) error {
			for ; low < high; low += width {
				seats := w.seats[:min(width, high-low)]
				for i, s := range seats {
					s.group, s.rng = &t.groups[low+i], run.Rand(playStream, low+i)
					s.group.start = starts[low+i]
				}
				if err := w.play(ctx, seats); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// inParallel works through the numbers below count on all workers, chunk at a time.
func inParallel(ctx context.Context, count, chunk, workers int, newWorker func() func(low, high int) error) error {
	return parallel.Job[struct{}]{
		Count: count, Workers: workers, Chunk: chunk,
		NewWorker: func() func(low, high int) (struct{}, error) {
			work := newWorker()
			return func(low, high int) (struct{}, error) { return struct{}{}, work(low, high) }
		},
		Consume: func(struct{}) error { return nil },
	}.Run(ctx)
}

// actor is one worker.
type actor struct {
	config    *PPOConfig
	predictor Predictor
	seats     []*seat

	waiting []*seat
	inputs  []*Input
}

// seat is where one group is played.
type seat struct {
	state   env.State
	view    env.View
	toPlace int
	input   Input

	group   *group
	episode *episode
	rng     env.Rand
}

func newSeat(run *Run) *seat {
	return &seat{state: run.game.NewState(), view: run.game.NewView(), toPlace: run.spec.CardsToPlace}
}

// play plays all replays of the seats' groups.
func (w *actor) play(ctx context.Context, seats []*seat) error {
	for _, s := range seats {
		s.group.store.reset()
		s.group.episodes = slices.Grow(s.group.episodes[:0], w.config.Replays)[:w.config.Replays]
	}
	for replay := range w.config.Replays {
		for _, s := range seats {
			s.episode = &s.group.episodes[replay]
			*s.episode = episode{decisions: s.episode.decisions[:0]}
			if err := s.state.Reset(s.group.deal); err != nil {
				return err
			}
		}
		w.waiting = append(w.waiting[:0], seats...)
		for len(w.waiting) > 0 {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err := w.decide(); err != nil {
				return err
			}
		}
	}
	return nil
}

// decide takes the next decision of every game that has one, and leaves those games waiting.
func (w *actor) decide() error {
	seats := w.waiting
	w.waiting, w.inputs = w.waiting[:0], w.inputs[:0]
	for _, s := range seats {
		if err := s.skipToChoice(w.predictor); err != nil {
			return err
		}
		if s.state.Status() != env.Playing {
			s.finish(w.config.Consolation)
			continue
		}
		w.waiting = append(w.waiting, s)
		w.inputs = append(w.inputs, &s.input)
	}
	if len(w.inputs) == 0 {
		return nil
	}
	if err := w.predictor.Predict(w.inputs, w.record); err != nil {
		return err
	}
	for _, s := range w.waiting {
		if err := s.take(s.episode.decisions[len(s.episode.decisions)-1].action); err != nil {
			return err
		}
	}
	return nil
}

func (w *actor) record(i int, out Outputs) {
	s := w.waiting[i]
	s.episode.decisions = append(s.episode.decisions, decision{Input: s.group.store.keep(&s.input)})
	sampleAction(&s.episode.decisions[len(s.episode.decisions)-1], out, &s.rng)
}

// skipToChoice takes the steps that offer no choice.
func (s *seat) skipToChoice(predictor Predictor) error {
	for s.state.Status() == env.Playing && !s.hasChoice(predictor) {
		if err := s.take(0); err != nil {
			return err
		}
	}
	return nil
}

// hasChoice fills in the seat's input, and reports whether the model could tell two legal actions apart.
func (s *seat) hasChoice(predictor Predictor) bool {
	s.input.Legal = s.state.Legal(s.input.Legal[:0])
	if len(s.input.Legal) == 1 {
		return false
	}
	s.state.ViewInto(s.view)
	return predictor.Read(s.view, &s.input)
}

// take takes the legal action at that place.
func (s *seat) take(place int) error {
	reward, err := s.state.Apply(s.input.Legal[place])
	e := s.episode
	e.steps++
	e.reward += reward
	if n := len(e.decisions); n > 0 {
		e.decisions[n-1].reward += reward
	}
	return err
}

func (s *seat) finish(consolation float64) {
	e, status := s.episode, s.state.Status()
	e.won, e.truncated = status == env.Won, status == env.Truncated
	if !e.won {
		e.consolation = consolation * env.Progress(s.state, s.toPlace)
	}
}
