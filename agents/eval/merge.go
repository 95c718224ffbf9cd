package eval

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"slices"

	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/usage"
)

// MergeSaved is Merge for saved evaluations, and keeps the first examples of each kind.
func MergeSaved(shards []*Saved) (*Saved, error) {
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *Saved) int { return cmp.Compare(a.Start, b.Start) })
	var whole Saved
	var reports []*Report
	taken := map[string]int{}
	for _, shard := range shards {
		reports = append(reports, &shard.Report)
		for _, games := range shard.Examples {
			if kind := winnersOf(games); taken[kind] < examplesOfAKind && len(whole.Examples) < maxExamples {
				taken[kind]++
				whole.Examples = append(whole.Examples, games)
			}
		}
	}
	report, err := Merge(reports)
	if err != nil {
		return nil, err
	}
	whole.Report = *report
	return &whole, nil
}

func winnersOf(games []*Playthrough) string {
	winners := make([]byte, len(games))
	for i, game := range games {
		if game != nil && game.Won {
			winners[i] = 1
		}
	}
	return string(winners)
}

const maxSolutionBytes = 4 << 20

// SolutionCounter adds up the JSON lines of Solutions to consecutive deals.
// The lines do not hold the budget, so MaxStates stays 0.
type SolutionCounter struct {
	Solvability
	next int64
}

// Count reads the next shard, whose name is for errors.
func (c *SolutionCounter) Count(name string, shard io.Reader) error {
	lines := bufio.NewScanner(shard)
	lines.Buffer(nil, maxSolutionBytes)
	for line := 1; lines.Scan(); line++ {
		var solution Solution
		err := json.Unmarshal(lines.Bytes(), &solution)
		if err != nil || !slices.Contains([]solver.Verdict{solver.Winnable, solver.Unwinnable, solver.Unknown}, solution.Verdict) {
			return usage.Errorf("%s line %d is not a verdict; want the output of solve --json", name, line)
		}
		if c.Deals() > 0 && solution.Episode != c.next {
			return usage.Errorf("%s line %d is deal %d, want %d: a shard is missing, doubled or out of order", name, line, solution.Episode, c.next)
		}
		c.count(&solution)
		c.next = solution.Episode + 1
	}
	if err := lines.Err(); err != nil {
		return usage.Errorf("%s: %w; want the output of solve --json", name, err)
	}
	c.CI95 = c.Interval(0.95)
	return nil
}
