package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

const maxMetrics = 24

// run is a training run, with its metrics thinned.
type run struct {
	Source
	Player  *player
	Summary string

	settings struct {
		Seed  json.Number
		Deals int `json:"eval_episodes"`
	}
	metrics    map[string][]runs.Point
	validation runs.Validation
}

func (p *page) addRun(_ context.Context, source Source) error {
	record, err := runs.ReadRecord(source.dir)
	if err != nil {
		return err
	}
	s, r := p.section(record.Game, record.GameName), &run{Source: source}
	if err := json.Unmarshal(record.Settings, &r.settings); err != nil || r.settings.Deals < 1 {
		return usage.Damagedf("%s is damaged: its settings need eval_episodes", filepath.Join(source.dir, runs.RecordFile))
	}
	if r.metrics, err = runs.ReadMetrics(source.dir); err != nil {
		return err
	}
	r.summarise(record.Algorithm)
	if r.validation, err = runs.ReadValidation(source.dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	// The run's policy keeps its name and colour in an evaluation.
	path := filepath.Join(source.dir, runs.PolicyFile)
	r.Player = &player{Name: source.name}
	if !output.Exists(path) {
		s.Notes = append(s.Notes, source.name+"/"+runs.PolicyFile+" is missing, so no evaluated agent can be known as this run's policy")
	} else if game, err := findGame(record.Game); err == nil {
		loaded, _ := catalog.Parse(game, path, nil) // a model of the user's own has no digest here
		r.Player.Digest = loaded.Digest
	}
	s.Runs, s.players = append(s.Runs, r), append(s.players, r.Player)
	return nil
}

// summarise sees every point, and then thins the metrics.
func (r *run) summarise(algorithm string) {
	var end runs.Point
	m := measureOf(len(r.metrics[runs.MeanCards]) > 0)
	rates := finite(r.metrics[m.metric])
	for name, points := range r.metrics {
		if last := points[len(points)-1]; last.Step > end.Step || last.Step == end.Step && last.Seconds > end.Seconds {
			end = last
		}
		r.metrics[name] = thin(points)
	}
	r.Summary = fmt.Sprintf("%s, %s steps in %s", label(algorithm), grouped(end.Step), time.Duration(math.Round(end.Seconds))*time.Second)
	if len(rates) > 0 {
		best := slices.MaxFunc(rates, func(a, b runs.Point) int { return cmp.Compare(a.Value, b.Value) })
		r.Summary += fmt.Sprintf("; validation %s: last %s, best %s", strings.ToLower(m.title), m.Value(rates[len(rates)-1].Value), m.Value(best.Value))
	}
}

// Metrics has a small chart of each metric but those of validation.
func (r *run) Metrics() (charts []*chart) {
	for _, name := range slices.Sorted(maps.Keys(r.metrics)) {
		values := r.metrics[name]
		if len(values) == 0 || len(charts) == maxMetrics || strings.HasPrefix(name, runs.WinRate) || strings.HasPrefix(name, runs.MeanCards) {
			continue
		}
		c := newChart(nil, "", "run", "steps", label(name))
		for _, point := range values {
			c.Data = append(c.Data, []any{r.name, point.Step, point.Value})
		}
		c.Title = label(name)
		c.Plot = &plot{Lines: []*line{{Colour: r.Player.Colour, values: values}}, Legend: []bar{{Name: r.name, Colour: r.Player.Colour}}}
		c.Plot.layOut(2, short)
		charts = append(charts, c)
	}
	return charts
}

// interval returns that of the i-th value of a metric of validation.
func (r *run) interval(metric string, i int) eval.Interval {
	return eval.Interval{item(r.metrics[metric+runs.Low], i).Value, item(r.metrics[metric+runs.High], i).Value}
}

// Learning has a chart of the runs that were validated on each number of deals.
func (s *section) Learning() panel {
	p := panel{Title: "Learning", About: "A line is a run, and joins the figures that it measured. " +
		"Runs that differ only in their seed share a colour. A band is a 95% interval."}
	for _, m := range []measure{byCards, byWins} {
		drawn := map[int]bool{}
		for _, r := range s.Runs {
			if deals := r.settings.Deals; len(r.metrics[m.metric]) > 0 && !drawn[deals] {
				p.Charts, drawn[deals] = append(p.Charts, s.curves(m, deals)), true
			}
		}
	}
	return p
}

func (s *section) curves(m measure, deals int) *chart {
	c := newChart(nil, "", "run", "steps", m.column, "low", "high")
	c.Title, c.Plot = fmt.Sprintf("%s on %s validation deals", m.title, grouped(deals)), &plot{}
	var heuristic []eval.Outcome
	end := int64(fewestSteps)
	for _, setting := range s.settings {
		members := slices.DeleteFunc(slices.Clone(setting.runs), func(r *run) bool { return r.settings.Deals != deals || len(r.metrics[m.metric]) == 0 })
		for _, r := range members {
			l := &line{Colour: r.Player.Colour, values: r.metrics[m.metric]}
			if len(members) == 1 {
				l.low, l.high = r.metrics[m.metric+runs.Low], r.metrics[m.metric+runs.High]
			}
			c.Plot.Lines = append(c.Plot.Lines, l)
			for i, point := range l.values {
				c.Data = append(c.Data, []any{r.name, point.Step, point.Value, r.interval(m.metric, i)[0], r.interval(m.metric, i)[1]})
				end = max(end, point.Step)
			}
			if games := r.validation.HeuristicGames(); len(games) >= deals {
				heuristic = games[:deals]
			}
			if last := len(r.validation.Policy); last > deals {
				c.About = fmt.Sprintf("The last point of a run that has ended is of %s deals.", grouped(last))
			}
		}
		if len(members) > 0 {
			c.Plot.Legend = append(c.Plot.Legend, bar{Name: setting.name(members), Colour: members[0].Player.Colour})
		}
	}
	if mean, interval := eval.FiguresOf(s.pairing.Scale, heuristic).Measure(m.ByCards); heuristic != nil && interval[1] > 0 {
		colour := fixedColours["heuristic"]
		level := func(value float64) []runs.Point { return []runs.Point{{Value: value}, {Step: end, Value: value}} }
		c.Plot.Lines = append(c.Plot.Lines, &line{Colour: colour, IsLevel: true, values: level(mean), low: level(interval[0]), high: level(interval[1])})
		c.Plot.Legend = append(c.Plot.Legend, bar{Name: "heuristic on the same deals (dashed): " + m.Value(mean), Colour: colour})
		c.Data = append(c.Data, []any{"heuristic", nil, mean, interval[0], interval[1]})
	}
	c.Plot.layOut(5, m.tick, 0)
	return c
}
