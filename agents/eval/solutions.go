package eval

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// This file writes, reads and joins files of Solutions, which have one on each line as JSON.

func (o Outputs) verdictsTarget() result.Target {
	name := filepath.Base(o.Out)
	return result.Target{
		Dir: filepath.Dir(o.Out), Name: name, Place: o.Out, Noun: "a file of verdicts", Resume: o.Resume, Force: o.Force, Note: o.Note,
		Files: func() []string { return []string{name} },
	}
}

// writeVerdicts has fill write the file that work is of, and puts it in place.
func writeVerdicts(work *result.Work, path string, fill func(io.Writer) (*Solvability, error)) (*Solvability, error) {
	file, err := work.Create(filepath.Base(path))
	if err != nil {
		return nil, err
	}
	total, err := fill(file)
	if err = cmp.Or(err, file.Close()); err != nil {
		return nil, err
	}
	return total, work.Finish([]string{filepath.Base(path)})
}

// SolveAndSave is Solve, and writes the solutions to the file outputs.Out, unless that is empty.
// If it is stopped, the finished ones are kept for outputs.Resume.
func SolveAndSave(ctx context.Context, config SolveConfig, outputs Outputs) (*Solvability, error) {
	job, err := newSolveJob(config)
	switch {
	case outputs.Out == "" && outputs.Resume:
		return nil, usage.Errorf("`resume` goes on with a file of verdicts; give `out` too")
	case err != nil:
		return nil, err
	case outputs.Out == "":
		return job.run(ctx)
	}
	own := job.source.identity(rangeOf(job.Deals))
	target := outputs.verdictsTarget()
	target.Identify = func() (result.Identity, error) { return own, nil }
	target.Stored = func() (result.Identity, error) {
		stored := solutionReader{record: func(*Solution) error { return nil }}
		if err := stored.read(outputs.Out); err != nil || stored.Deals()+own.Deals.Count == 0 {
			return own, err
		}
		return stored.source.or(job.source).identity(stored.joiner.Whole.Deals.Range), nil
	}
	work, err := result.Open(ctx, target)
	if err != nil {
		return nil, err
	}
	defer work.Close()
	if work.Finished {
		stored := solutionReader{source: job.source, record: job.Record}
		err := stored.read(outputs.Out)
		return stored.total(), err
	}
	job.Moves, job.journal = true, result.OpenJournal[Solution](work, "verdicts")
	return writeVerdicts(work, outputs.Out, func(file io.Writer) (*Solvability, error) {
		job.Record = writingTo(file, job.Record)
		return job.run(ctx)
	})
}

// MergeSolutions adds up files of Solutions, which are the shards of one job in
// order. It joins them in the file outputs.Out, unless that is empty.
func MergeSolutions(ctx context.Context, paths []string, outputs Outputs) (*Solvability, error) {
	if err := output.CheckApart(map[string][]string{"out": {outputs.Out}}, map[string][]string{"": paths}); err != nil {
		return nil, err
	}
	whole := solutionReader{isWhole: true, record: func(*Solution) error { return context.Cause(ctx) }}
	if outputs.Out == "" {
		return whole.readAll(paths)
	}
	work, err := result.Open(ctx, outputs.verdictsTarget())
	if err != nil {
		return nil, err
	}
	defer work.Close()
	return writeVerdicts(work, outputs.Out, func(file io.Writer) (*Solvability, error) {
		whole.record = writingTo(file, whole.record)
		return whole.readAll(paths)
	})
}

// solutionReader reads the verdicts on consecutive deals.
type solutionReader struct {
	record func(*Solution) error
	// isWhole asks for all shards of their job.
	isWhole bool
	// source is all that the lines so far have said of their job.
	source Source

	joiner result.Joiner
	verdictCounter
}

func (r *solutionReader) readAll(paths []string) (*Solvability, error) {
	var empty []string
	for _, path := range paths {
		before := r.Deals()
		if err := r.read(path); err != nil {
			return nil, err
		}
		if r.Deals() == before {
			empty = append(empty, path)
		}
	}
	// A shard is empty only in a job with fewer deals than shards.
	if len(empty) > 0 && (r.Deals() == 0 || r.Deals() >= len(paths)) {
		return nil, usage.Errorf("%s holds no verdict; solve that shard again", strings.Join(empty, ", "))
	}
	return r.total(), r.joiner.Check()
}

// maxSolutionBytes holds the longest line that the solver finds.
const maxSolutionBytes = 16 << 20

func (r *solutionReader) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return usage.Errorf("%w", err)
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxSolutionBytes)
	for line := 1; lines.Scan(); line++ {
		var solution Solution
		if json.Unmarshal(lines.Bytes(), &solution) != nil || !slices.Contains(verdictCodes, solution.Verdict) {
			return usage.Damagedf("%s line %d is cut short, or no verdict; want the JSON lines that solve prints", path, line)
		}
		if err := r.add(fmt.Sprintf("%s line %d", path, line), &solution); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return usage.Errorf("%s: %w; want the JSON lines that solve prints", path, err)
	}
	r.MaxStates = r.source.MaxStates
	return nil
}

func (r *solutionReader) add(name string, solution *Solution) error {
	source := solution.Source
	source.Job = result.Range{}
	r.source = r.source.or(source)
	if source = source.or(r.source); source != r.source {
		if err := source.identity(result.Range{}).Check(name, r.source.identity(result.Range{})); err != nil {
			return fmt.Errorf("%w; merge the shards of one job", err)
		}
	}
	piece := result.Identity{Deals: result.Deals{Range: result.Range{Start: solution.Episode, Count: 1}}}
	var job result.Range
	if r.isWhole {
		job = solution.Job
	}
	if err := r.joiner.Add(name, piece, job); err != nil {
		return err
	}
	r.count(solution)
	return r.record(solution)
}

// or fills in what the lines of earlier releases do not say.
func (s Source) or(other Source) Source {
	if s.Game == "" {
		return other
	}
	s.MaxStates = cmp.Or(s.MaxStates, other.MaxStates)
	return s
}
