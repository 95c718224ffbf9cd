package datasets

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/parallel"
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

// Verify checks the files' checksums, replays every episode through the rules
// of game, and compares every column, solving any labels again. It returns the first fault.
func (d *Dataset) Verify(ctx context.Context, game env.Game, options VerifyOptions) error {
	if _, err := newTracer(&d.Header, game); err != nil {
		return err
	}
	if err := cmp.Or(d.checkPack(game), d.checkPlayer(ctx, game, options.Player)); err != nil {
		return err
	}
	if options.Progress == nil {
		options.Progress = func(int) {}
	}
	if err := d.verifyRows(ctx, game, options); err != nil {
		return err
	}
	deals, err := d.readDeals(game)
	if err != nil || options.Player == nil {
		return err
	}
	return d.verifyAgent(ctx, game, deals, options)
}

// verifySteps is about the number of steps in a worker's range: enough to
// repay finding its first row. Solving labels takes far longer than that.
const verifySteps, verifySolvedSteps = 1 << 19, 1 << 11

func (d *Dataset) verifyRows(ctx context.Context, game env.Game, options VerifyOptions) error {
	type tally struct{ episodes, wins int }
	totals, wins, memory := d.Totals(), 0, solver.NewMemory()
	// Each worker holds pages of every column, so more of them than cores would only cost memory.
	job := parallel.Job[tally]{Count: d.Len(), Workers: min(parallel.Workers(options.Workers), runtime.GOMAXPROCS(0))}
	rangeSteps := int64(verifySteps)
	if d.SolveStates != 0 {
		rangeSteps = verifySolvedSteps
	}
	job.Chunk = int(max(1, min(rangeSteps*int64(totals.Episodes)/max(totals.Steps, 1), int64(d.Len()/job.Workers+1))))
	job.NewWorker = func() func(low, high int) (tally, error) {
		return func(low, high int) (tally, error) {
			wins, err := d.Slice(low, high).checkRows(ctx, game)
			if err == nil && d.SolveStates != 0 {
				err = d.Slice(low, high).checkLabels(ctx, game, memory)
			}
			return tally{high - low, wins}, err
		}
	}
	job.Consume = func(t tally) error {
		wins += t.wins
		// An agent takes far longer than the rules, so progress follows it if there is one.
		if options.Player == nil {
			options.Progress(t.episodes)
		}
		return nil
	}
	if err := job.Run(ctx); err != nil {
		return err
	}
	if d.Len() == totals.Episodes && wins != totals.Wins {
		return damaged(filepath.Join(d.dir, "manifest-*.json"), "it counts %d wins, but the episodes have %d", totals.Wins, wins)
	}
	return nil
}

func (d *Dataset) checkRows(ctx context.Context, game env.Game) (wins int, err error) {
	err = d.checkGames(game, func(episode *Episode, step *Step, _ *tracer) error {
		if step.Number%64 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if step.Number == 0 && episode.Won {
			wins++
		}
		return nil
	})
	return wins, err
}

// checkLabels looks for a label that the solver contradicts. An unknown one
// claims nothing, and another release's solver may give up elsewhere.
func (d *Dataset) checkLabels(ctx context.Context, game env.Game, memory *solver.Memory) error {
	labeller, err := newLabeller(ctx, d.SolveStates, game, memory)
	if err != nil {
		return err
	}
	agree := func(a, b Label) bool { return a == b || a == Unknown || b == Unknown }
	return d.eachRecord(func(episode *Episode, stored *record) error {
		deal, _ := env.ParseStart(game, episode.Deal) // the rows have been checked
		solved, err := labeller.label(deal, &stored.Episode)
		if err != nil {
			return err
		}
		for step, labels := range stored.Note {
			if !slices.EqualFunc(labels, solved[step], agree) {
				return d.stepFault(episode.Number, step, fmt.Errorf("winnable_after is %v, but the solver gives %v, where 1 is true and -1 null", labels, solved[step]))
			}
		}
		return nil
	})
}

// readDeals returns the deals of the episodes. Listed ones are read from the
// table, and checked against their digest if all are there.
func (d *Dataset) readDeals(game env.Game) (env.Deals, error) {
	if d.Split != "" {
		return d.Split.Deals(d.first, d.Len()), nil
	}
	var list []env.Deal
	for episode, err := range d.Episodes() {
		if err != nil {
			return env.Deals{}, err
		}
		deal, _ := env.ParseStart(game, episode.Deal) // the rows have been checked
		list = append(list, deal)
	}
	deals := env.ListDeals(list).NumberedFrom(d.first)
	if d.Len() == d.TotalEpisodes && deals.Digest() != d.DealsDigest {
		return deals, damaged(filepath.Join(d.dir, episodesTable), "its deals have the digest %.12s, but deals_digest is %.12s", deals.Digest(), d.DealsDigest)
	}
	return deals, nil
}
