package report

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

const (
	// maxValidation is the most deals that training validates on.
	maxValidation = 10_000_000
	maxMetrics    = 24
)

// curve is the win rate of the runs that were validated on the same deals.
type curve struct {
	plot
	Deals int
	// Heuristic is nil for a game that has none.
	Heuristic *baseline
}

// baseline is a win rate, and its places on a curve's Y axis.
type baseline struct{ Rate, At, Top, Height float64 }

// run is a row of the table of runs.
type run struct {
	Name, Algorithm, Steps, Time, Last, Best string
	Colour                                   int
	Metrics                                  []plot
}

func (p *page) addRun(_ context.Context, dir string) error {
	record, err := runs.ReadRecord(dir)
	if err != nil {
		return err
	}
	metrics, err := runs.ReadMetrics(dir)
	if err != nil {
		return err
	}
	var settings struct {
		Deals int `json:"eval_episodes"`
	}
	if err := json.Unmarshal(record.Settings, &settings); err != nil || settings.Deals < 1 || settings.Deals > maxValidation {
		return usage.Errorf("%s is damaged: its settings need eval_episodes from 1 to %d", filepath.Join(dir, runs.RecordFile), maxValidation)
	}
	s := p.section(record.Game, record.GameName)
	// The run's policy keeps its colour in an evaluation.
	row := describeRun(label(dir), s.colour(filepath.Join(dir, runs.PolicyFile)), metrics)
	row.Algorithm = label(record.Algorithm)
	s.Runs = append(s.Runs, row)
	if rates := thin(metrics[runs.WinRate]); len(rates) > 0 {
		c := s.curve(settings.Deals)
		c.Series = append(c.Series, &series{
			Name: row.Name, Colour: row.Colour, values: rates, low: thin(metrics[runs.WinRateLow]), high: thin(metrics[runs.WinRateHigh]),
		})
	}
	return nil
}

func describeRun(name string, colour int, metrics map[string][]runs.Point) run {
	row := run{Name: name, Colour: colour, Last: "not yet", Best: "not yet"}
	var end runs.Point
	for _, metric := range slices.Sorted(maps.Keys(metrics)) {
		values := thin(metrics[metric])
		if len(values) == 0 {
			continue
		}
		if last := values[len(values)-1]; last.Step > end.Step {
			end = last
		}
		if !slices.Contains([]string{runs.WinRate, runs.WinRateLow, runs.WinRateHigh}, metric) && len(row.Metrics) < maxMetrics {
			small := plot{Title: label(metric), Series: []*series{{Name: label(metric), Colour: colour, values: values}}}
			small.layOut(2, short)
			row.Metrics = append(row.Metrics, small)
		}
	}
	best := math.Inf(-1)
	for _, point := range finite(metrics[runs.WinRate]) {
		best = max(best, point.Value)
		row.Last, row.Best = percent(point.Value), percent(best)
	}
	row.Steps, row.Time = grouped(end.Step), (time.Duration(math.Round(end.Seconds)) * time.Second).String()
	return row
}

func (s *section) curve(deals int) *curve {
	i := slices.IndexFunc(s.Curves, func(c *curve) bool { return c.Deals == deals })
	if i < 0 {
		i, s.Curves = len(s.Curves), append(s.Curves, &curve{Deals: deals, plot: plot{Title: "Validation win rate by steps of training"}})
	}
	return s.Curves[i]
}

// finish plays the heuristic on the curve's own deals, and lays the chart out.
func (c *curve) finish(ctx context.Context, game env.Game) error {
	const intervals = 5
	if game != nil {
		if heuristic, err := agents.Heuristic(game); err == nil {
			result, err := eval.Run(ctx, eval.Config{Game: game, Players: []agents.Player{heuristic}, Deals: env.Validation.Deals(0, c.Deals)})
			if err != nil {
				return err
			}
			score := result.Agents[0]
			c.layOut(intervals, wholePercent, 0, score.CI95[1])
			top := c.Y.Place(score.CI95[1])
			c.Heuristic = &baseline{score.WinRate, c.Y.Place(score.WinRate), top, c.Y.Place(score.CI95[0]) - top}
			return nil
		}
	}
	c.layOut(intervals, wholePercent, 0)
	return nil
}
