package datasets

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

// Episodes streams the episodes table, and reads no step. Like every iterator
// here, it reuses what it yields, and ends after an error.
func (d *Dataset) Episodes() iter.Seq2[*Episode, error] {
	return stream(func(yield func(*Episode) error) error {
		return d.eachPart(func(p part, low, high int64) error { return p.eachEpisode(low, high, yield) })
	})
}

// Steps streams the steps table, in order.
func (d *Dataset) Steps() iter.Seq2[*Step, error] {
	return stream(func(yield func(*Step) error) error {
		return d.eachGame(func(game storedGame) error { return game.eachStep(yield) })
	})
}

// Playthrough returns the episode of that number with its moves, as a trace would.
func (d *Dataset) Playthrough(number int64) (*eval.Playthrough, error) {
	if number < d.first || number >= d.end {
		return nil, usage.Errorf("%s has no episode %d; its episodes are %d to %d", d.dir, number, d.first, d.end-1)
	}
	p, i := &eval.Playthrough{AgentKind: d.AgentKind, AgentDigest: d.AgentDigest, Game: d.Game, Episode: number, Moves: []string{}}, int(number-d.first)
	err := d.Slice(i, i+1).eachGame(func(game storedGame) error {
		p.Agent, p.Deal, p.Won, p.EndReason = game.Agent, game.Deal, game.Won, game.EndReason
		return game.eachStep(func(step *Step) error {
			p.Moves = append(p.Moves, strings.Fields(string(step.Move))...)
			p.Actions = append(p.Actions, step.Action)
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return p, nil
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

// storedGame is an episode whose steps are the next to be read. It has none if bad replies lost it at once.
type storedGame struct {
	*Episode
	part     part
	nextStep func() (*stepRow, error)
}

// eachGame visits the episodes in order. Visit must read all of each one's steps.
func (d *Dataset) eachGame(visit func(storedGame) error) error {
	return d.eachPart(func(p part, low, high int64) error {
		skip, err := p.stepsBefore(low)
		if err != nil {
			return err
		}
		return readRows(p.steps, skip, d.absentFields(), func(next func() (*stepRow, error)) error {
			return p.eachEpisode(low, high, func(episode *Episode) error { return visit(storedGame{episode, p, next}) })
		})
	})
}

func (g storedGame) eachStep(visit func(*Step) error) error {
	for number := range g.Steps {
		row, err := g.nextStep()
		if err != nil {
			return err
		}
		if row.Episode != g.Number || row.Number != number {
			return damaged(g.part.steps.path, "episode %d, step %d stands in the place of episode %d, step %d", row.Episode, row.Number, g.Number, number)
		}
		row.unpack()
		if err := visit(&row.Step); err != nil {
			return err
		}
	}
	return nil
}

// eachRecord reads each game back into what its rows were made from. Visit may keep the record.
func (d *Dataset) eachRecord(visit func(*Episode, *record) error) error {
	return d.eachGame(func(game storedGame) error {
		played := new(record)
		played.Number = game.Number
		if game.EndReason == env.BadReplies.String() {
			played.Status = env.BadReplies // the rules give any other
		}
		err := game.eachStep(func(step *Step) error {
			if err := played.AddEstimates(len(step.Legal), step.Prob, step.Values); err != nil {
				return usage.Damagedf("%s: episode %d, %w", game.part.steps.path, game.Number, err)
			}
			played.Actions = append(played.Actions, step.Action)
			if d.SolveStates != 0 {
				played.Note = append(played.Note, slices.Clone(step.WinnableAfter))
			}
			return nil
		})
		if err != nil {
			return err
		}
		return visit(game.Episode, played)
	})
}

// eachPart visits the parts that hold some of the episodes: those numbered from low up to high.
func (d *Dataset) eachPart(visit func(p part, low, high int64) error) error {
	for _, p := range d.parts {
		if low, high := max(d.first, p.first), min(d.end, p.first+p.episodes.Rows); low < high {
			if err := visit(p, low, high); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p part) eachEpisode(low, high int64, visit func(*Episode) error) error {
	return readRows(p.episodes, low-p.first, p.episodes.header.absentEpisodeFields(), func(next func() (*Episode, error)) error {
		for number := low; number < high; number++ {
			episode, err := next()
			if err != nil {
				return err
			}
			if episode.Number != number {
				return damaged(p.episodes.path, "episode %d stands in the place of %d", episode.Number, number)
			}
			if err := visit(episode); err != nil {
				return err
			}
		}
		return nil
	})
}

// stepsBefore returns the row at which an episode starts in the steps
// file, and checks that the episodes account for every row of that file.
func (p part) stepsBefore(episode int64) (before int64, err error) {
	type length struct {
		Steps int `parquet:"steps,int(32)"`
	}
	err = readRows(p.episodes, 0, nil, func(next func() (*length, error)) error {
		var total int64
		for number := p.first; number < p.first+p.episodes.Rows; number++ {
			row, err := next()
			if err != nil {
				return err
			}
			if row.Steps < 0 || row.Steps > limits.EpisodeSteps {
				return damaged(p.episodes.path, "episode %d: steps is %d, want 0 to %d", number, row.Steps, limits.EpisodeSteps)
			}
			if number == episode {
				before = total
			}
			total += int64(row.Steps)
		}
		if total != p.steps.Rows {
			return damaged(p.episodes.path, "its steps add up to %d, but %s has %d rows", total, p.steps.Path, p.steps.Rows)
		}
		return nil
	})
	return before, err
}
