package datasets

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/datasets/internal/table"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// VerifyOptions are optional.
type VerifyOptions struct {
	// Player, if set, is asked for every move again, and must give the stored
	// action, action_prob and action_values.
	Player *agents.Player
	// Workers is 0 for all cores.
	Workers int
	// Progress, if set, is told of each batch of checked episodes.
	Progress func(episodes int)
}

// verifySteps is about the number of steps in a worker's range: enough to
// repay finding its first row.
const verifySteps = 1 << 19

// Verify checks the files' checksums, replays every episode through the rules
// of game, and compares every column. It returns the first fault.
func (d *Dataset) Verify(ctx context.Context, game env.Game, options VerifyOptions) error {
	if _, err := newTracer(&d.Header, game); err != nil {
		return err
	}
	totals, wins := d.Totals(), 0
	type tally struct{ episodes, wins int }
	job := parallel.Job[tally]{Count: d.Len(), Workers: options.Workers}
	job.Chunk = int(max(1, min(verifySteps*int64(totals.Episodes)/max(totals.Steps, 1), int64(d.Len()/parallel.Workers(options.Workers)+1))))
	job.NewWorker = func() func(low, high int) (tally, error) {
		return func(low, high int) (tally, error) {
			wins, err := d.Slice(low, high).verify(ctx, game, options.Player)
			return tally{high - low, wins}, err
		}
	}
	job.Consume = func(t tally) error {
		if wins += t.wins; options.Progress != nil {
			options.Progress(t.episodes)
		}
		return nil
	}
	if err := job.Run(ctx); err != nil {
		return err
	}
	if d.Len() == totals.Episodes && wins != totals.Wins {
		return damaged(filepath.Join(d.dir, "manifest-*.json"), fmt.Errorf("it counts %d wins, but the episodes have %d", totals.Wins, wins))
	}
	return nil
}

func (d *Dataset) verify(ctx context.Context, game env.Game, player *agents.Player) (wins int, err error) {
	c, err := newChecker(d, game, player)
	if err != nil {
		return 0, err
	}
	err = d.walk(true, func(episode *Episode, step *Step) error {
		if step.Number%64 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if step.Number == 0 && episode.Won {
			wins++
		}
		if err := c.checkStep(episode, step); err != nil {
			return err
		}
		return c.checkEnd(episode)
	})
	return wins, err
}

// checker compares stored rows with those that the rules give.
type checker struct {
	dataset *Dataset
	tracer  *tracer
	deal    env.Deal

	step     Step
	episode  Episode
	steps    table.Comparer[Step]
	episodes table.Comparer[Episode]

	agent    agents.Agent // may be nil
	rng      env.Rand
	decision agents.Decision
}

func newChecker(d *Dataset, game env.Game, player *agents.Player) (*checker, error) {
	tracer, err := newTracer(&d.Header, game)
	c := &checker{dataset: d, tracer: tracer, deal: game.Spec().NewDeal()}
	c.steps.Columns, c.episodes.Columns = d.stepColumns(), d.episodeColumns()
	if player != nil {
		c.agent = player.New()
	}
	return c, err
}

// checkStep takes a step's action, and leaves the view from before it in the tracer.
func (c *checker) checkStep(episode *Episode, stored *Step) error {
	if stored.Number == 0 {
		if err := c.begin(episode); err != nil {
			return c.fault(episodesTable, episode, ": deal: ", err)
		}
	}
	if err := c.retrace(stored); err != nil {
		return c.fault(stepsTable, episode, fmt.Sprintf(", step %d: ", stored.Number), err)
	}
	return nil
}

func (c *checker) begin(episode *Episode) (err error) {
	if split := c.dataset.Split; split != "" {
		split.Fill(c.deal, episode.Number)
		if want := c.tracer.spec.FormatDeal(c.deal); want != episode.Deal {
			return fmt.Errorf("it is %.200q, but that %s deal is %q", episode.Deal, split, want)
		}
	} else if c.deal, err = c.tracer.spec.ParseDeal(episode.Deal); err != nil {
		return err
	}
	c.rng = agents.EpisodeRand(c.dataset.Seed, episode.Number)
	return c.tracer.begin(episode.Number, c.deal)
}

func (c *checker) retrace(stored *Step) error {
	want := &c.step
	if status := c.tracer.state.Status(); status != env.Playing {
		return fmt.Errorf("the game has ended as %s before it", status)
	}
	c.tracer.observe(want)
	if !slices.Contains(want.Legal, stored.Action) {
		return fmt.Errorf("action is %d, but the legal ones are %v", stored.Action, want.Legal)
	}
	if err := checkDecision(len(want.Legal), stored.Prob, len(stored.Values)); err != nil {
		return err
	}
	want.Action, want.Prob, want.Values = stored.Action, stored.Prob, stored.Values
	if d := &c.decision; c.agent != nil {
		if err := d.Ask(c.agent, c.tracer.view, &c.rng); err != nil {
			return err
		}
		if d.Action != stored.Action {
			return fmt.Errorf("action is %d, but the agent takes %d", stored.Action, d.Action)
		}
		want.Prob, want.Values = d.Prob(), d.Values
	}
	if err := c.tracer.act(want); err != nil {
		return err
	}
	return compare(&c.steps, stored, want)
}

// checkEnd checks the episode's row, if its last step has been taken.
func (c *checker) checkEnd(stored *Episode) error {
	if c.tracer.episode.Steps < stored.Steps {
		return nil
	}
	c.tracer.end(&c.episode)
	err := compare(&c.episodes, stored, &c.episode)
	if c.tracer.state.Status() == env.Playing {
		err = fmt.Errorf("steps is %d, but the game is not over by then", stored.Steps)
	}
	if err != nil {
		return c.fault(episodesTable, stored, ": ", err)
	}
	return nil
}

func compare[T any](columns *table.Comparer[T], stored, want *T) error {
	if column := columns.Difference(stored, want); column != nil {
		return fmt.Errorf("%s is %s, but the replay gives %s", column.Name, column.Format(stored), column.Format(want))
	}
	return nil
}

// fault names the file of a table that holds the episode.
func (c *checker) fault(tableName string, episode *Episode, where string, cause error) error {
	parts := c.dataset.parts
	p := parts[slices.IndexFunc(parts, func(p *part) bool { return episode.Number < p.first+p.episodes.Rows })]
	file := p.episodes
	if tableName == stepsTable {
		file = p.steps
	}
	return usage.Errorf("%s: episode %d%s%w", c.dataset.path(file), episode.Number, where, cause)
}
