package datasets

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/table"
	"github.com/patience-rl/patience/internal/usage"
)

// Episodes streams the episodes table, and reads no step. Like every iterator
// here, it reuses what it yields, and ends after an error.
func (d *Dataset) Episodes() iter.Seq2[*Episode, error] {
	return stream(func(yield func(*Episode) error) error {
		return d.walk(false, func(episode *Episode, _ *Step) error { return yield(episode) })
	})
}

// Steps streams the steps table, in order.
func (d *Dataset) Steps() iter.Seq2[*Step, error] {
	return stream(func(yield func(*Step) error) error {
		return d.walk(true, func(_ *Episode, step *Step) error {
			if step == nil {
				return nil
			}
			return yield(step)
		})
	})
}

// Position is a step, with the view that the agent had.
type Position struct {
	Episode *Episode
	Step    *Step
	View    env.View
}

// Replay streams the steps and takes their actions in game, so that any
// inputs can be worked out from each View. A step that breaks the rules is an
// error. The game must have the dataset's id.
func (d *Dataset) Replay(game env.Game) iter.Seq2[*Position, error] {
	return stream(func(yield func(*Position) error) error {
		var position Position
		return d.replay(game, func(episode *Episode, step *Step, tracer *tracer) error {
			position = Position{episode, step, tracer.view}
			return yield(&position)
		})
	})
}

// replay checks each step, and then calls visit. The tracer has taken the
// step's action, and still has the view from before it.
func (d *Dataset) replay(game env.Game, visit func(*Episode, *Step, *tracer) error) error {
	checker, err := newChecker(d, game)
	if err != nil {
		return err
	}
	return d.walk(true, func(episode *Episode, step *Step) error {
		if err := checker.checkStep(episode, step); err != nil {
			return err
		}
		if step != nil {
			if err := visit(episode, step, checker.tracer); err != nil {
				return err
			}
		}
		return checker.checkEnd(episode)
	})
}

// Playthrough returns the episode of that number with its moves, as a trace would.
func (d *Dataset) Playthrough(number int64) (*eval.Playthrough, error) {
	if number < d.first || number >= d.end {
		return nil, usage.Errorf("%s has no episode %d; its episodes are %d to %d", d.dir, number, d.first, d.end-1)
	}
	game, i := &eval.Playthrough{AgentKind: d.AgentKind, AgentDigest: d.AgentDigest, Game: d.Game, Episode: number, Moves: []string{}}, int(number-d.first)
	err := d.Slice(i, i+1).walk(true, func(episode *Episode, step *Step) error {
		game.Agent, game.Deal, game.Won, game.EndReason = episode.Agent, episode.Deal, episode.Won, episode.EndReason
		if step != nil {
			game.Moves = append(game.Moves, strings.Fields(string(step.Move))...)
			game.Actions = append(game.Actions, step.Action)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return game, nil
}

// records reads each episode back into what its rows were made from. Visit may keep it.
func (d *Dataset) records(visit func(*record) error) error {
	game := new(record)
	return d.walk(true, func(episode *Episode, step *Step) error {
		if step != nil {
			if err := game.AddEstimates(len(step.Legal), step.Prob, step.Values); err != nil {
				return d.fault(stepsTable, episode.Number, ", ", err)
			}
			game.Actions = append(game.Actions, step.Action)
			if d.SolveStates != 0 {
				game.Note = append(game.Note, slices.Clone(step.WinnableAfter))
			}
		}
		if len(game.Actions) < episode.Steps {
			return nil
		}
		game.Number = episode.Number
		if episode.EndReason == env.BadReplies.String() {
			game.Status = env.BadReplies // the rules give any other
		}
		finished := game
		game = new(record)
		return visit(finished)
	})
}

var errStopped = errors.New("the loop has ended")

// stream makes an iterator of a function that calls yield until that fails.
func stream[T any](run func(yield func(*T) error) error) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		err := run(func(item *T) error {
			if !yield(item, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// walk calls visit for each step, or without steps for each episode. It gives a
// nil step for a game that bad replies lost before it had any.
func (d *Dataset) walk(withSteps bool, visit func(*Episode, *Step) error) error {
	for _, p := range d.parts {
		if low, high := max(d.first, p.first), min(d.end, p.first+p.episodes.Rows); low < high {
			if err := d.walkPart(p, low, high, withSteps, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Dataset) walkPart(p *part, low, high int64, withSteps bool, visit func(*Episode, *Step) error) error {
	episodes, err := openRows[Episode](d, p.episodes, p.checkEpisodes, low-p.first, d.absentEpisodeFields()...)
	if err != nil {
		return err
	}
	defer episodes.close()
	var steps *rowReader[stepRow]
	if withSteps {
		skip, err := d.stepsBefore(p, low)
		if err != nil {
			return err
		}
		if steps, err = openRows[stepRow](d, p.steps, p.checkSteps, skip, d.absentFields()...); err != nil {
			return err
		}
		defer steps.close()
	}
	for number := low; number < high && err == nil; number++ {
		switch episode := &episodes.Row; {
		case episodes.next() != nil:
			err = episodes.err
		case episode.Number != number:
			err = damaged(episodes.path, fmt.Errorf("episode %d stands in the place of %d", episode.Number, number))
		case withSteps && episode.Steps > 0:
			err = walkEpisode(episode, steps, visit)
		default:
			err = visit(episode, nil)
		}
	}
	return err
}

func walkEpisode(episode *Episode, steps *rowReader[stepRow], visit func(*Episode, *Step) error) error {
	for number := range episode.Steps {
		if err := steps.next(); err != nil {
			return err
		}
		steps.Row.unpack()
		step := &steps.Row.Step
		if step.Episode != episode.Number || step.Number != number {
			return damaged(steps.path, fmt.Errorf("episode %d, step %d stands in the place of episode %d, step %d", step.Episode, step.Number, episode.Number, number))
		}
		if err := visit(episode, step); err != nil {
			return err
		}
	}
	return nil
}

// stepsBefore returns the row at which an episode starts in its part's steps
// file, and checks that the episodes account for every row of that file.
func (d *Dataset) stepsBefore(p *part, number int64) (before int64, err error) {
	type length struct {
		Steps int `parquet:"steps,int(32)"`
	}
	lengths, err := openRows[length](d, p.episodes, p.checkEpisodes, 0)
	if err != nil {
		return 0, err
	}
	defer lengths.close()
	var total int64
	for i := range p.episodes.Rows {
		if err := lengths.next(); err != nil {
			return 0, err
		}
		if steps := lengths.Row.Steps; steps < 0 || steps > limits.EpisodeSteps {
			return 0, damaged(lengths.path, fmt.Errorf("episode %d: steps is %d, want 0 to %d", p.first+i, steps, limits.EpisodeSteps))
		}
		if p.first+i == number {
			before = total
		}
		total += int64(lengths.Row.Steps)
	}
	if total != p.steps.Rows {
		return 0, damaged(lengths.path, fmt.Errorf("its steps add up to %d, but %s has %d rows", total, p.steps.Path, p.steps.Rows))
	}
	return before, nil
}

// rowReader reads one file's rows.
type rowReader[T any] struct {
	*table.Reader[T]
	err   error
	path  string
	input *os.File
}

// openRows checks a file against its manifest, and skips its first rows.
func openRows[T any](d *Dataset, file File, checkSum func() error, skip int64, without ...string) (r *rowReader[T], err error) {
	if err := checkSum(); err != nil {
		return nil, err
	}
	r = &rowReader[T]{path: d.path(file)}
	if r.input, err = os.Open(r.path); err != nil {
		return nil, err
	}
	source, err := table.Open(r.input, file.Bytes)
	if err == nil {
		err = d.headerOf(file).checkFooter(source, file)
	}
	if err == nil {
		r.Reader, err = table.NewReader[T](source, skip, without...)
	}
	if err != nil {
		r.close()
		return nil, damaged(r.path, err)
	}
	return r, nil
}

func (h *Header) checkFooter(source *table.Source, file File) error {
	if difference := h.difference(source.Lookup); difference != "" {
		return fmt.Errorf("its metadata differs from its manifest: it has %s", difference)
	}
	if source.Rows() != file.Rows {
		return fmt.Errorf("it has %d rows, and its manifest says %d", source.Rows(), file.Rows)
	}
	return nil
}

func (r *rowReader[T]) next() error {
	if err := r.Next(); err != nil {
		r.err = damaged(r.path, err)
	}
	return r.err
}

func (r *rowReader[T]) close() { _ = r.input.Close() }
