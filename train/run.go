package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/progress"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// ErrNotFinite is wrapped by the error of a run whose loss was not finite.
var ErrNotFinite = errors.New("the loss or its gradient is not finite")

// Algorithm is a way to learn: PPO, behaviour cloning, or your own.
type Algorithm struct {
	// Name goes into the run's record.
	Name string
	// Settings points to a Config, or to a struct that embeds one. Its fields
	// that have a help tag, as Config's do, must be the same when a run resumes.
	Settings Settings
	Model    Trainable
	// Batch learns from one batch, and returns how many steps that held. If ctx
	// ends it may give up, but only before it has changed anything. For a run
	// to resume exactly, it must take its deals and its random numbers from
	// run, and keep nothing between batches but the model's State.
	Batch func(ctx context.Context, run *Run) (steps int64, err error)

	// data is what it learns from, if not from its own games, and sources the files that it reads.
	data    *trainingData
	sources []runs.Source
}

// Run is a training run in progress, as its algorithm sees it.
type Run struct {
	algorithm Algorithm
	config    *Config
	options   Options
	game      env.Game
	spec      env.Spec
	// builtIn is nil if the model is a user's own.
	builtIn *builtIn

	counters counters
	record   runs.Record
	work     *result.Work
	log      *runs.Log
	// waiting says that the run stays in its stage, as the folder holds an earlier one.
	waiting bool
	// peak is the policy file that did best on the validation deals.
	peak []byte
	// heuristic is how that agent does on the validation deals.
	heuristic []eval.Outcome

	// began is when this process took the run up, and before where it stood then.
	began  time.Time
	before Status
	bar    *progress.Bar
}

// Train calls the algorithm's Batch until the run's steps or time are spent.
// It looks after the run's folder: the record, metrics, validation, policies
// and checkpoints. If ctx ends, it saves and returns ctx's error.
func Train(ctx context.Context, game env.Game, algorithm Algorithm, options Options) (_ Status, err error) {
	run, err := newRun(game, algorithm, options)
	if err != nil {
		return Status{}, err
	}
	defer func() { err = errors.Join(err, run.close()) }()
	if err := run.open(ctx); err != nil {
		return Status{}, err
	}
	if run.config.Steps == 0 {
		run.note("with only `time`, schedules follow the clock, so this run cannot be repeated exactly; `steps` makes one that can")
	}
	run.began, run.before, run.bar = time.Now(), run.Status(), progress.New()
	defer run.bar.Close()
	run.tick()
	run.before.Done = run.counters.Done // the run may have been made longer
	err = run.loop(ctx)
	switch interrupted := ctx.Err() != nil && errors.Is(err, context.Cause(ctx)); {
	case interrupted:
		if saveErr := run.save(false); saveErr != nil {
			return run.Status(), saveErr
		}
		run.note(fmt.Sprintf("saved at step %d; `resume` continues", run.counters.Steps))
		if run.waiting {
			run.note("the earlier run stays in its folder until this one ends")
		}
	case errors.Is(err, ErrNotFinite):
		err = fmt.Errorf("%w after step %d; the last good checkpoint in %s is intact; try a lower `learning-rate`", err, run.counters.Steps, latestRun(options.Out))
	}
	return run.Status(), err
}

func newRun(game env.Game, algorithm Algorithm, options Options) (*Run, error) {
	switch {
	case game == nil || algorithm.Settings == nil || algorithm.Model == nil || algorithm.Batch == nil:
		return nil, usage.Errorf("training needs a game, and an algorithm with Settings, a Model and a Batch")
	case options.Out == "":
		return nil, usage.Errorf("`out` is missing: name a folder for the run")
	}
	config := algorithm.Settings.common()
	if config.Steps == 0 && config.Time == 0 {
		config.Steps = defaultSteps
	}
	if placed, ok := algorithm.Model.(interface{ Device() string }); ok {
		config.Device = cmp.Or(config.Device, placed.Device())
	}
	config.Device = cmp.Or(config.Device, "cpu")
	run := &Run{algorithm: algorithm, config: config, options: options, game: game, spec: game.Spec(), bar: new(progress.Bar)}
	if model, ok := algorithm.Model.(interface{ shared() *builtIn }); ok {
		run.builtIn = model.shared()
	}
	return run, settings.Check(algorithm.Settings)
}

func (r *Run) loop(ctx context.Context) (err error) {
	defer parallel.Recover(&err)
	c := &r.counters
	for savedAt := int64(-1); ; {
		r.tick()
		timeIsUp := r.config.Time > 0 && time.Since(r.began) >= time.Duration(r.config.Time)
		finished := c.Done == 1 || timeIsUp
		if passed(c.Logged.Step, c.Steps, r.config.LogEvery) || finished && c.Steps > c.Logged.Step {
			if err := r.flushMetrics(); err != nil {
				return err
			}
		}
		mustSave := savedAt < 0 || finished || passed(savedAt, c.Steps, r.config.CheckpointEvery)
		if r.validationIsDue(finished) {
			if err := r.validate(ctx, finished); err != nil {
				return err
			}
			mustSave = true
		}
		if mustSave {
			if err := r.save(finished); err != nil {
				return err
			}
			savedAt = c.Steps
		}
		r.showProgress()
		if finished {
			return nil
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		steps, err := r.algorithm.Batch(ctx, r)
		if err != nil {
			return err
		}
		c.Steps += steps
		c.Batches++
	}
}

// passed reports whether a multiple of every lies after then, and not after now.
func passed(then, now, every int64) bool { return now/every > then/every }

func (r *Run) tick() {
	c := &r.counters
	c.Seconds = r.before.Seconds + time.Since(r.began).Seconds()
	if r.config.Steps > 0 {
		c.Done = min(1, float64(c.Steps)/float64(r.config.Steps))
	} else {
		c.Done = min(1, c.Seconds/time.Duration(r.config.Time).Seconds())
	}
}

func (r *Run) showProgress() {
	now := r.Status()
	if r.options.Progress != nil {
		r.options.Progress(now)
	}
	if !r.options.Bar || !r.bar.IsDue() || now.Steps == r.before.Steps {
		return
	}
	seconds := now.Seconds - r.before.Seconds
	share := (now.Done - r.before.Done) / (1 - r.before.Done)
	if r.config.Time > 0 {
		share = max(share, seconds/time.Duration(r.config.Time).Seconds())
	}
	speed := float64(now.Steps-r.before.Steps) / seconds
	validation := fmt.Sprintf("%.1f%%", 100*now.Last.WinRate)
	if env.ScoringOf(r.game).Cards {
		validation = fmt.Sprintf("%.1f cards", now.Last.MeanCards)
	}
	r.bar.Show(share, fmt.Sprintf("%s steps, %s/s, validation %s", progress.Compact(float64(now.Steps)), progress.Compact(speed), validation))
}

func (r *Run) note(text string) {
	if r.options.Note != nil && text != "" {
		r.bar.Close()
		r.options.Note(text)
	}
}

// Status says how far the run had come before this batch.
func (r *Run) Status() Status { return r.counters.Status }

// Schedule moves in a straight line from first to last over the run.
func (r *Run) Schedule(first, last float64) float64 { return first + (last-first)*r.counters.Done }

// The streams of random numbers that the built-in algorithms draw.
const (
	playStream = iota + 1
	shuffleStream
	updateStream
	startStream
)

// Rand returns a generator that depends on the run's seed, the batch's number and the two keys alone.
func (r *Run) Rand(stream, index int) env.Rand {
	return env.NewRand(uint64(r.config.Seed), uint64(stream), uint64(r.counters.Batches), uint64(index))
}

// UpdateSeed returns a seed for any chance within the next optimiser step, such as dropout.
func (r *Run) UpdateSeed() uint64 {
	rng := r.Rand(updateStream, int(r.counters.AdamSteps))
	return rng.Uint64()
}

// dealsPerSeed is how far apart two seeds start in the training split.
const dealsPerSeed = 1 << 40

// Deals returns this batch's training deals, if every batch takes that many. Each seed has its own.
func (r *Run) Deals(count int) env.Deals {
	first := r.config.Seed % (math.MaxInt64 / dealsPerSeed) * dealsPerSeed
	return env.Train.Deals(first+r.counters.Batches*int64(count), count)
}
