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
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/folders"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/compare"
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
	Player                             *player
	Algorithm, Steps, Time, Last, Best string
	Metrics                            []plot

	dir string
	// rates are its win rates on that many validation deals, between low and high.
	rates, low, high []runs.Point
	deals            int
}

func (p *page) addRuns(_ context.Context, dirs []string) error {
	dirsOf := map[*section][]string{}
	for _, dir := range dirs {
		record, err := runs.ReadRecord(dir)
		if err != nil {
			return err
		}
		s := p.section(record.Game, record.GameName)
		dirsOf[s] = append(dirsOf[s], dir)
	}
	for _, s := range p.Games {
		groups, err := compare.Group(dirsOf[s])
		if err != nil {
			return err
		}
		for _, group := range groups {
			s.settings = append(s.settings, &setting{Setting: group, Colour: s.newColour()})
			for _, dir := range group.Runs {
				if err := s.addRun(dir, s.settings[len(s.settings)-1]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *section) addRun(dir string, of *setting) error {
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
		return usage.Damagedf("%s is damaged: its settings need eval_episodes from 1 to %d", filepath.Join(dir, runs.RecordFile), maxValidation)
	}
	row := describeRun(of.Colour, metrics)
	row.Algorithm, row.dir, row.deals = label(record.Algorithm), dir, settings.Deals
	row.rates, row.low, row.high = thin(metrics[runs.WinRate]), thin(metrics[runs.WinRateLow]), thin(metrics[runs.WinRateHigh])

	// The run's policy keeps its name and colour in an evaluation.
	path := filepath.Join(folders.RealPath(dir), runs.PolicyFile)
	row.Player = &player{Full: label(dir), Colour: of.Colour, path: path}
	if s.game != nil {
		played, _ := catalog.Parse(s.game, path, nil) // a model of the user's own has no digest here
		row.Player.digest = played.Digest
	}
	s.Runs = append(s.Runs, row)
	of.runs = append(of.runs, row)
	s.players = append(s.players, row.Player)
	return nil
}

func describeRun(colour int, metrics map[string][]runs.Point) *run {
	row := &run{Last: "not yet", Best: "not yet"}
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

// drawCurves gives each setting a line, on the chart of the deals that its runs were validated on.
func (s *section) drawCurves(ctx context.Context) error {
	for _, setting := range s.settings {
		byDeals := map[int][]*run{}
		for _, r := range setting.runs {
			if len(r.rates) > 0 {
				byDeals[r.deals] = append(byDeals[r.deals], r)
			}
		}
		for _, deals := range slices.Sorted(maps.Keys(byDeals)) {
			c := s.curve(deals)
			c.Series = append(c.Series, setting.series(byDeals[deals]))
		}
	}
	for _, curve := range s.Curves {
		if err := curve.finish(ctx, s.game); err != nil {
			return err
		}
	}
	return nil
}

func (s *section) curve(deals int) *curve {
	i := slices.IndexFunc(s.Curves, func(c *curve) bool { return c.Deals == deals })
	if i < 0 {
		i = len(s.Curves)
		s.Curves = append(s.Curves, &curve{Deals: deals, plot: plot{Title: "Validation win rate by steps of training"}})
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
