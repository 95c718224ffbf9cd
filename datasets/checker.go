package datasets

import (
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/table"
	"github.com/patience-rl/patience/internal/usage"
)

// checker compares stored rows with those that the rules give.
type checker struct {
	dataset *Dataset
	tracer  *tracer
	deal    env.Deal

	step    Step
	episode Episode
}

func newChecker(d *Dataset, game env.Game) (*checker, error) {
	tracer, err := newTracer(&d.Header, game)
	if err != nil {
		return nil, err
	}
	return &checker{dataset: d, tracer: tracer, deal: tracer.spec.NewDeal()}, nil
}

// checkStep takes a step's action, and leaves the view from before it in the tracer. A game of no steps has a nil one.
func (c *checker) checkStep(episode *Episode, stored *Step) error {
	if stored == nil || stored.Number == 0 {
		if err := c.begin(episode); err != nil {
			return c.dataset.fault(episodesTable, episode.Number, ": deal: ", err)
		}
	}
	if stored == nil {
		return nil
	}
	if err := c.retrace(stored); err != nil {
		return c.dataset.fault(stepsTable, episode.Number, fmt.Sprintf(", step %d: ", stored.Number), err)
	}
	return nil
}

func (c *checker) begin(episode *Episode) (err error) {
	if split := c.dataset.Split; split != "" {
		split.Fill(c.deal, episode.Number)
		if want := c.tracer.spec.FormatDeal(c.deal); want != episode.Deal {
			return fmt.Errorf("it is %.200q, but that %s deal is %q", episode.Deal, split, want)
		}
	} else if c.deal, err = env.ParseStart(c.tracer.game, episode.Deal); err != nil {
		return err
	}
	c.tracer.episode.Agent = c.dataset.partOf(episode.Number).header.Agent
	return c.tracer.begin(episode.Number, c.deal, episode.Steps, episode.EndReason)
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
	if err := agents.CheckEstimates(len(want.Legal), stored.Prob, stored.Values); err != nil {
		return err
	}
	want.Action, want.Prob, want.Values = stored.Action, stored.Prob, stored.Values
	want.WinnableAfter = stored.WinnableAfter
	if err := c.tracer.act(want); err != nil {
		return err
	}
	switch got, replayed := &stored.Features, &want.Features; {
	case !slices.Equal(got.Shared, replayed.Shared):
		return differs("shared_features", got.Shared, replayed.Shared)
	case !slices.Equal(got.Index, replayed.Index) || !slices.Equal(got.Ends, replayed.Ends):
		return differs("action_features", got.Index, replayed.Index)
	}
	return differs(table.Difference(stored, want))
}

// checkEnd checks the episode's row, if its last step has been taken.
func (c *checker) checkEnd(stored *Episode) error {
	if c.tracer.episode.Steps < stored.Steps {
		return nil
	}
	c.tracer.end(&c.episode)
	err := differs(table.Difference(stored, &c.episode))
	if c.tracer.status() == env.Playing {
		err = fmt.Errorf("steps is %d, but the game is not over by then", stored.Steps)
	}
	if err != nil {
		return c.dataset.fault(episodesTable, stored.Number, ": ", err)
	}
	return nil
}

// differs returns the error for a column, or nil for "".
func differs(column string, stored, want any) error {
	if column == "" {
		return nil
	}
	format := func(value any) string {
		if _, isText := value.(string); isText || column == "move" {
			return fmt.Sprintf("%.200q", value)
		}
		return fmt.Sprintf("%.200s", fmt.Sprint(value))
	}
	return fmt.Errorf("%s is %s, but the replay gives %s", column, format(stored), format(want))
}

// fault names the file of a table that holds the episode.
func (d *Dataset) fault(tableName string, episode int64, where string, cause error) error {
	file := d.partOf(episode).episodes
	if tableName == stepsTable {
		file = d.partOf(episode).steps
	}
	return usage.Damagedf("%s: episode %d%s%w", d.path(file), episode, where, cause)
}
