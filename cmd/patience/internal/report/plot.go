package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/patience-rl/patience/train/runs"
)

// axis runs between round numbers.
type axis struct {
	low, high float64
	// Ticks has the text for each marked value.
	Ticks map[float64]string
}

// newAxis covers low to high in at most about that many intervals.
func newAxis(low, high float64, intervals int, format func(float64) string) axis {
	if high-low <= 1e-3*math.Abs(high) { // the ticks would all read alike
		low, high = min(low, 0), max(high, 0)
	}
	if high-low < 1/maxValue {
		high = low + 1
	}
	rough := (high - low) / float64(intervals)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	factors := []float64{1, 2, 2.5, 5, 10}
	step *= factors[max(slices.IndexFunc(factors, func(f float64) bool { return f*step >= rough*0.999 }), 0)]
	first, last := math.Floor(low/step+1e-9), math.Ceil(high/step-1e-9)
	a := axis{low: first * step, high: last * step, Ticks: map[float64]string{}}
	for i := first; i <= last; i++ {
		a.Ticks[i*step] = format(i*step + 0)
	}
	return a
}

// Place returns how far along the axis a value lies, from 0 to 1.
func (a axis) Place(value float64) float64 { return (value - a.low) / (a.high - a.low) }

// plot is lines over the steps of training.
type plot struct {
	// Y runs from the top down, as SVG does.
	X, Y  axis
	Lines []*line
	// Legend has a bar's name and colour for each kind of line.
	Legend []bar
}

// line is a run's, or a level to compare with. Path and Band are drawn in a box of 1000 by 1000.
type line struct {
	Colour, Path, Band string
	IsLevel            bool
	Dots               [][2]float64

	values, low, high []runs.Point
}

const (
	maxPlotted = 300
	// fewestSteps gives a run that has only begun an axis of whole numbers.
	fewestSteps = 10
	// maxDotted is the most points that each get a dot.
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

// layOut fits the axes round the lines and some more values, and draws the lines.
func (p *plot) layOut(intervals int, format func(float64) string, include ...float64) {
	steps := float64(fewestSteps)
	for _, l := range p.Lines {
		for _, point := range slices.Concat(l.values, l.low, l.high) {
			steps = max(steps, float64(point.Step))
			include = append(include, point.Value)
		}
	}
	p.X = newAxis(0, steps, intervals+1, short)
	p.X.high = steps // so that the longest line fills the width
	maps.DeleteFunc(p.X.Ticks, func(value float64, _ string) bool { return value > steps })
	p.Y = newAxis(slices.Min(include), slices.Max(include), intervals, format)
	p.Y.low, p.Y.high = p.Y.high, p.Y.low
	for _, l := range p.Lines {
		back := slices.Clone(l.low)
		slices.Reverse(back)
		l.Path, l.Band = p.trace(l.values), p.trace(slices.Concat(l.high, back))
		if len(l.values) > maxDotted || l.IsLevel {
			continue
		}
		for _, point := range l.values {
			l.Dots = append(l.Dots, [2]float64{p.X.Place(float64(point.Step)), p.Y.Place(point.Value)})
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
