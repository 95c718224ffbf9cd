package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/compare"
	"github.com/patience-rl/patience/train/runs"
)

// setting is the runs that differ only in their seeds. They share a colour and a curve.
type setting struct {
	compare.Setting
	Colour int
	runs   []*run
}

// Name says what sets it apart.
func (s *setting) Name() string {
	switch differs := label(s.String()); {
	case len(s.runs) > 1:
		return fmt.Sprintf("%s (%d seeds)", cmp.Or(differs, "all runs"), len(s.runs))
	case differs != "" && len(s.Differs) <= 2:
		return fmt.Sprintf("%s (%s)", s.runs[0].Player.Name, differs)
	}
	return s.runs[0].Player.Name
}

// series returns the mean win rate of some of a setting's runs, as far as all have
// come. Its band spans the seeds, or is the 95% interval of an only one.
func (s *setting) series(members []*run) *series {
	first := members[0]
	line := &series{Name: s.Name(), Colour: s.Colour, values: first.rates, low: first.low, high: first.high}
	if len(members) == 1 {
		return line
	}
	end := func(r *run) int64 { return r.rates[len(r.rates)-1].Step }
	shortest := slices.MinFunc(members, func(a, b *run) int { return cmp.Compare(end(a), end(b)) })
	line.values, line.low, line.high = nil, nil, nil
	for i, point := range shortest.rates {
		var rates []float64
		total := 0.0
		for _, member := range members {
			rate := rateAt(member.rates, point.Step)
			// Runs of one length end a few steps apart.
			if i == len(shortest.rates)-1 && float64(end(member)) < 1.05*float64(point.Step) {
				rate = member.rates[len(member.rates)-1].Value
			}
			rates = append(rates, rate)
			total += rate
		}
		line.values = append(line.values, runs.Point{Step: point.Step, Value: total / float64(len(rates))})
		line.low = append(line.low, runs.Point{Step: point.Step, Value: slices.Min(rates)})
		line.high = append(line.high, runs.Point{Step: point.Step, Value: slices.Max(rates)})
	}
	return line
}

// rateAt reads a run's curve between its points.
func rateAt(points []runs.Point, step int64) float64 {
	next := sort.Search(len(points)-1, func(i int) bool { return points[i].Step >= step })
	if next == 0 || points[next].Step <= step {
		return points[next].Value
	}
	before, after := points[next-1], points[next]
	return before.Value + (after.Value-before.Value)*float64(step-before.Step)/float64(after.Step-before.Step)
}

// comparison is the table of `patience compare`.
type comparison struct {
	*compare.Result
	Deals string
	// Named is in the order of Result.Settings.
	Named []*setting
}

// maxShownPairs keeps a large sweep's table to the pairs of its best settings.
const maxShownPairs = 28

// compareRuns plays the runs' policies, if there are several and this program can.
func (s *section) compareRuns(ctx context.Context) error {
	var dirs []string
	for _, r := range s.Runs {
		if r.Player.digest == "" {
			return nil
		}
		dirs = append(dirs, r.dir)
	}
	if len(dirs) < 2 {
		return nil
	}
	result, err := compare.Run(ctx, compare.Config{Game: s.game, Runs: dirs, Deals: env.Test.Deals(0, compare.DefaultEpisodes)})
	if err != nil {
		return err
	}
	result.Pairs = result.Pairs[:min(len(result.Pairs), maxShownPairs)]
	s.Comparison = &comparison{Result: result, Deals: describeDeals(result.Split, result.Start, result.Episodes, 0)}
	for _, score := range result.Settings {
		i := slices.IndexFunc(s.settings, func(own *setting) bool { return own.Runs[0] == score.Runs[0] })
		s.Comparison.Named = append(s.Comparison.Named, s.settings[i])
	}
	return nil
}
