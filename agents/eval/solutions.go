package eval

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// maxSolutionBytes holds the longest line that the solver finds.
const maxSolutionBytes = 16 << 20

// MergeSolutions adds up files of Solutions, one JSON line each, which are the
// shards of one job in order. It joins them in the file outputs.Out, unless that is empty.
func MergeSolutions(ctx context.Context, paths []string, outputs Outputs) (_ *Solvability, err error) {
	if err := output.CheckApart(map[string][]string{"out": {outputs.Out}}, map[string][]string{"": paths}); err != nil {
		return nil, err
	}
	var file *output.Single
	whole := io.Discard
	if outputs.Out != "" {
		if file, err = output.CreateFor("out", outputs.Out, outputs.Force, outputs.Note); err != nil {
			return nil, err
		}
		defer file.Discard()
		whole = file
	}
	var total SolutionCounter
	for _, path := range paths {
		if err := cmp.Or(context.Cause(ctx), total.copyFile(whole, path)); err != nil {
			return nil, err
		}
	}
	if total.Deals() == 0 {
		return nil, usage.Errorf("%s holds no verdict; want the JSON lines that solve prints", strings.Join(paths, ", "))
	}
	if total.unchecked && len(paths) > 1 && outputs.Note != nil {
		outputs.Note("verdicts of an earlier release do not name their game or their deals; make sure that these are shards of one job")
	}
	if file != nil {
		err = file.Commit()
	}
	return &total.Solvability, err
}

// SolutionCounter adds up the JSON lines of Solutions to consecutive deals of
// one game. The lines do not hold the budget, so MaxStates stays 0.
type SolutionCounter struct {
	Solvability

	next  int64
	named Source
	// unchecked says that some lines, as the first release wrote them, name neither their game nor their deals.
	unchecked bool
}

// Count reads the next shard, whose name is for errors.
func (c *SolutionCounter) Count(name string, shard io.Reader) error {
	return c.copy(io.Discard, name, shard)
}

func (c *SolutionCounter) copyFile(whole io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return usage.Errorf("%w", err)
	}
	defer func() { _ = file.Close() }()
	return c.copy(whole, path, file)
}

// copy is Count, and also writes each line to whole, with its line break.
func (c *SolutionCounter) copy(whole io.Writer, name string, shard io.Reader) error {
	lines := bufio.NewScanner(shard)
	lines.Buffer(nil, maxSolutionBytes)
	for line := 1; lines.Scan(); line++ {
		var solution Solution
		err := json.Unmarshal(lines.Bytes(), &solution)
		if err != nil || !slices.Contains(verdictCodes, solution.Verdict) {
			return usage.Damagedf("%s line %d is not a verdict; want the JSON lines that solve prints", name, line)
		}
		if err := c.checkSource(name, line, solution.Source); err != nil {
			return err
		}
		if c.Deals() > 0 && solution.Episode != c.next {
			return usage.Mismatchf("%s line %d is deal %d, want %d: a shard is missing, doubled or out of order", name, line, solution.Episode, c.next)
		}
		c.count(&solution)
		c.next = solution.Episode + 1
		if _, err := fmt.Fprintf(whole, "%s\n", lines.Bytes()); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return usage.Errorf("%s: %w; want the JSON lines that solve prints", name, err)
	}
	c.CI95 = c.Interval(0.95)
	return nil
}

func (c *SolutionCounter) checkSource(name string, line int, source Source) error {
	switch {
	case source.Game == "":
		c.unchecked = true
	case c.named.Game == "":
		c.named = source
	case source != c.named:
		if err := new(identity.Comparer).Check(fmt.Sprintf("%s line %d", name, line), source.identity(), c.named.identity()); err != nil {
			return fmt.Errorf("%w; merge shards of one job", err)
		}
	}
	return nil
}

func (s Source) identity() identity.Identity {
	return identity.Identity{
		Game: s.Game, Deals: identity.Deals{Split: s.Split, ListDigest: s.ListDigest},
		Settings: map[string]string{"`progress-only`": fmt.Sprint(s.ProgressOnly)},
	}
}
