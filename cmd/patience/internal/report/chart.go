package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patience-rl/patience/train/runs"
)

// axis runs between round numbers.
type axis struct {
	low, high float64
	Ticks     []tick
}

type tick struct {
	At   float64
	Text string
}

// newAxis covers low to high in at most about that many intervals.
func newAxis(low, high float64, intervals int, format func(float64) string) axis {
	if high-low <= 1e-9*max(math.Abs(high), 1e-9) {
		high = low + max(math.Abs(low), 1)
	}
	rough := (high - low) / float64(intervals)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	factors := []float64{1, 2, 2.5, 5, 10}
	step *= factors[max(slices.IndexFunc(factors, func(f float64) bool { return f*step >= rough*0.999 }), 0)]
	first, last := math.Floor(low/step+1e-9), math.Ceil(high/step-1e-9)
	a := axis{low: first * step, high: last * step}
	for i := first; i <= last; i++ {
		a.Ticks = append(a.Ticks, tick{a.Place(i * step), format(i*step + 0)})
	}
	return a
}

// endAt cuts the axis short at a value, so that a curve fills its width.
func (a axis) endAt(value float64) axis {
	if end := a.Place(value); end > 0 {
		a.Ticks = slices.DeleteFunc(a.Ticks, func(t tick) bool { return t.At > end+1e-9 })
		for i := range a.Ticks {
			a.Ticks[i].At /= end
		}
		a.high = value
	}
	return a
}

// Place returns how far along the axis a value lies, from 0 to 1.
func (a axis) Place(value float64) float64 { return (value - a.low) / (a.high - a.low) }

// plot is a chart of lines over the steps of training.
type plot struct {
	Title string
	// Y runs from the top down, as SVG does.
	X, Y   axis
	Series []*series
}

// series is one setting's line. Path and Band are drawn in a box of 1000 by 1000.
type series struct {
	Name       string
	Colour     int
	Path, Band string
	Dots       []dot

	values, low, high []runs.Point
}

type dot struct {
	X, Y float64
	Text string
}

// Tooltip returns a dot's text, and then that of each dot which it may cover on the smallest screen.
func (p plot) Tooltip(d dot) string {
	const reach = 0.021
	lines := []string{d.Text}
	for _, s := range p.Series {
		for _, other := range s.Dots {
			if other != d && math.Hypot(other.X-d.X, other.Y-d.Y) < reach {
				lines = append(lines, other.Text)
			}
		}
	}
	return strings.Join(lines, "\n")
}

const (
	maxPlotted = 300
	// maxDotted is the most points that each get a dot and a tooltip.
	maxDotted = 40
	// maxValue keeps a diverged run's numbers from overflowing an axis.
	maxValue = 1e100
)

func finite(all []runs.Point) []runs.Point {
	return slices.DeleteFunc(slices.Clone(all), func(p runs.Point) bool { return math.IsNaN(p.Value) || math.Abs(p.Value) > maxValue })
}

// thin keeps finite points, and of many an even choice that has the first and last.
func thin(all []runs.Point) []runs.Point {
	all = finite(all)
	if len(all) <= maxPlotted {
		return all
	}
	kept := make([]runs.Point, maxPlotted)
	for i := range kept {
		kept[i] = all[i*(len(all)-1)/(maxPlotted-1)]
	}
	return kept
}

// layOut fits the axes round the series and some more values, and draws the lines.
func (p *plot) layOut(intervals int, format func(float64) string, include ...float64) {
	steps := 10.0 // a run that has only begun still gets whole numbers
	for _, s := range p.Series {
		for _, point := range slices.Concat(s.values, s.low, s.high) {
			steps = max(steps, float64(point.Step))
			include = append(include, point.Value)
		}
	}
	p.X = newAxis(0, steps, intervals+1, short).endAt(steps)
	p.Y = newAxis(slices.Min(include), slices.Max(include), intervals, format)
	p.Y.low, p.Y.high = p.Y.high, p.Y.low
	for i := range p.Y.Ticks {
		p.Y.Ticks[i].At = 1 - p.Y.Ticks[i].At
	}
	for _, s := range p.Series {
		back := slices.Clone(s.low)
		slices.Reverse(back)
		s.Path, s.Band = p.trace(s.values), p.trace(slices.Concat(s.high, back))
		dotted := s.values
		if len(dotted) > maxDotted || s.low == nil {
			dotted = dotted[len(dotted)-1:]
		}
		for _, point := range dotted {
			text := fmt.Sprintf("%s: %s after %s steps", s.Name, format(point.Value), short(float64(point.Step)))
			s.Dots = append(s.Dots, dot{p.X.Place(float64(point.Step)), p.Y.Place(point.Value), text})
		}
	}
}

func (p *plot) trace(all []runs.Point) string {
	var text strings.Builder
	for _, point := range all {
		fmt.Fprintf(&text, "%.0f,%.0f ", 1000*p.X.Place(float64(point.Step)), 1000*p.Y.Place(point.Value))
	}
	return text.String()
}
