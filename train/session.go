package train

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/runs"
	"github.com/patience-rl/patience/train/torch"
)

// ErrNotFinite is wrapped by the error of a run whose loss was not finite.
var ErrNotFinite = errors.New("the loss or its gradient is not finite")

// session is one sitting of a run: all that the algorithms have in common.
type session struct {
	*Config
	Options
	algorithm string
	all       any    // the algorithm's settings, which embed Config
	source    string // what it learns from, if not its own games
	game      env.Game
	features  env.FeatureSet

	policy  *policy.Policy
	learner torch.Learner
	log     *runs.Log
	state   *checkpoint
	// reshaped means that the run's length was changed on the way.
	reshaped bool

	began         time.Time
	secondsBefore float64
}

// A batchFunc learns from one batch, and returns how many steps it held. If
// ctx ends it may give up, but only before it has changed anything.
type batchFunc func(ctx context.Context) (steps int64, err error)

// run trains to the end. If ctx ends first it saves, and returns ctx's error.
func (s *session) run(ctx context.Context, batch batchFunc) (Status, error) {
	defer s.learner.Close()
	if s.Steps == 0 {
		s.note("with only --time, schedules follow the clock, so this run cannot be repeated exactly; --steps makes one that can")
	}
	s.began, s.secondsBefore = time.Now(), s.state.Seconds
	err := s.loop(ctx, batch)
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		if saveErr := s.save(); saveErr != nil {
			err = saveErr
		} else {
			s.note(fmt.Sprintf("saved at step %d; --resume continues", s.state.Steps))
		}
	}
	if errors.Is(err, ErrNotFinite) {
		err = fmt.Errorf("%w after step %d; the last good checkpoint in %s is intact; try a lower --learning-rate", err, s.state.Steps, s.Out)
	}
	return s.state.Status, errors.Join(err, s.log.Close())
}

func (s *session) loop(ctx context.Context, batch batchFunc) error {
	c := s.state
	for saved := int64(-1); ; {
		s.tick()
		finished := c.Done == 1 || s.Time > 0 && time.Since(s.began) >= time.Duration(s.Time)
		if passed(c.Logged.Step, c.Steps, s.LogEvery) || finished && c.Steps > c.Logged.Step {
			if err := s.flushMetrics(); err != nil {
				return err
			}
		}
		mustSave := saved < 0 || finished || passed(saved, c.Steps, s.CheckpointEvery)
		if c.Last.Episodes == 0 || passed(c.Last.Step, c.Steps, s.EvalEvery) || finished && c.Steps > c.Last.Step {
			if err := s.validate(ctx); err != nil {
				return err
			}
			mustSave = mustSave || c.Best == c.Last
		}
		if mustSave {
			if err := s.save(); err != nil {
				return err
			}
			saved = c.Steps
		}
		if s.Progress != nil {
			s.Progress(c.Status)
		}
		if finished {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		steps, err := batch(ctx)
		if err != nil {
			return err
		}
		c.Steps += steps
		c.Batches++
		if err := s.learner.Read(torch.State{Weights: s.policy.Weights}); err != nil {
			return err
		}
	}
}

// passed reports whether a multiple of every lies after then, and not after now.
func passed(then, now, every int64) bool { return now/every > then/every }

func (s *session) tick() {
	c := s.state
	c.Seconds = s.secondsBefore + time.Since(s.began).Seconds()
	if s.Steps > 0 {
		c.Done = min(1, float64(c.Steps)/float64(s.Steps))
	} else {
		c.Done = min(1, c.Seconds/time.Duration(s.Time).Seconds())
	}
}

// schedule moves from first to last over the run.
func (s *session) schedule(first, last float64) float64 { return first + (last-first)*s.state.Done }

// The streams of random numbers that a batch draws.
const (
	playStream = iota + 1
	shuffleStream
)

func (s *session) rand(stream, index int) env.Rand {
	return env.NewRand(uint64(s.Seed), uint64(stream), uint64(s.state.Batches), uint64(index))
}

// descend takes one step of Adam on the sum of the positions' losses.
func (s *session) descend(positions []env.Features, loss torch.Loss) error {
	if err := s.learner.Backward(positions, loss); err != nil {
		return err
	}
	rate := s.schedule(s.LearningRate, s.FinalLearningRate)
	if s.state.Done < s.Warmup {
		rate *= max(s.state.Done/s.Warmup, 0.1)
	}
	s.state.AdamSteps++
	norm, err := s.learner.Step(torch.Adam{
		Rate: rate, Beta1: s.AdamBeta1, Beta2: s.AdamBeta2, Epsilon: s.AdamEpsilon,
		WeightDecay: s.WeightDecay, MaxNorm: s.MaxGradNorm, Step: s.state.AdamSteps,
	})
	if err != nil {
		return err
	}
	s.observe("charts/learning_rate", rate, 1)
	s.observe("losses/grad_norm", norm, 1)
	return nil
}

// checkFinite looks at all that has been observed: losses and gradients' lengths.
func (s *session) checkFinite() error {
	for _, m := range s.state.Means {
		if math.IsNaN(m.Sum) || math.IsInf(m.Sum, 0) {
			return ErrNotFinite
		}
	}
	return nil
}

// observe adds count values, whose sum is given, to a metric's mean.
func (s *session) observe(name string, sum float64, count int) {
	if count > 0 {
		m := s.state.Means[name]
		s.state.Means[name] = mean{m.Sum + sum, m.Count + float64(count)}
	}
}

func (s *session) record(name string, value float64) error {
	return s.log.Add(name, runs.Point{Step: s.state.Steps, Seconds: s.state.Seconds, Value: value})
}

func (s *session) flushMetrics() error {
	c := s.state
	s.observe("charts/SPS", float64(c.Steps-c.Logged.Step)/max(c.Seconds-c.Logged.Seconds, 1e-6), 1)
	for _, name := range slices.Sorted(maps.Keys(c.Means)) {
		if err := s.record(name, c.Means[name].Sum/c.Means[name].Count); err != nil {
			return err
		}
	}
	clear(c.Means)
	c.Logged = runs.Point{Step: c.Steps, Seconds: c.Seconds}
	return nil
}

// save writes the checkpoint, and then the policy. Resuming writes both
// again, so a kill between the two loses nothing.
func (s *session) save() (err error) {
	c := s.state
	if c.Weights == nil {
		size := len(s.policy.Weights)
		c.State = torch.State{Weights: make([]float32, size), Mean: make([]float32, size), Square: make([]float32, size)}
	}
	if err := s.learner.Read(c.State); err != nil {
		return err
	}
	if c.Log, err = s.log.Sync(); err != nil {
		return err
	}
	if err := c.write(s.path(runs.CheckpointFile)); err != nil {
		return err
	}
	return s.savePolicy(runs.PolicyFile)
}

// savePolicy notes how the policy was trained. It leaves out times and paths,
// so that equal runs write equal files.
func (s *session) savePolicy(name string) error {
	var settings map[string]json.RawMessage
	text, err := json.Marshal(s.all)
	if err == nil {
		err = json.Unmarshal(text, &settings)
	}
	if err != nil {
		return err
	}
	for _, key := range []string{"init", "data", "checkpoint_every", "log_every"} {
		delete(settings, key)
	}
	training, err := json.Marshal(map[string]any{
		"algorithm": s.algorithm, "version": s.Version, "steps": s.state.Steps,
		"settings": settings, "validation": s.state.Last, "data": s.source, "continues": s.state.Continues,
	})
	if err != nil {
		return err
	}
	s.policy.Training = string(training)
	return s.policy.Save(s.path(name))
}

func (s *session) note(text string) {
	if s.Note != nil && text != "" {
		s.Note(text)
	}
}
