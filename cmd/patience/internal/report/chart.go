package report

import "github.com/patience-rl/patience/agents/eval"

// panel is some charts under one heading. About explains their marks.
type panel struct {
	Title, About string
	Charts       []*chart
}

// chart is one figure, which the reader can save. Any of its parts may be empty.
type chart struct {
	// Of is the agent that it is about, if there is only one.
	Of                 *player
	Title, About, Note string
	// Bars, and Pairs of what Noun names, lie along X.
	Bars    []bar
	Pairs   []*pair
	Noun    string
	X       axis
	Measure measure
	// Columns count the lost games by their cards placed, up to the Tallest.
	Columns []int
	Tallest int
	Plot    *plot
	// Data is what it shows, as a header and then rows.
	Data [][]any
}

type bar struct {
	Name, Colour string
	Value        float64
	// CI95, unless zero, is drawn as a whisker, and Mark as a tick.
	CI95 eval.Interval
	Mark float64
	// Also is a second figure, in words.
	Also string
}

func newChart(of *player, about string, header ...any) *chart {
	return &chart{Of: of, About: about, X: axis{high: 1}, Measure: byWins, Data: [][]any{header}}
}

// add takes a bar and its row of data.
func (c *chart) add(b bar, row ...any) {
	c.Bars = append(c.Bars, b)
	c.Data = append(c.Data, row)
}

// shareAxis gives charts one axis, which holds all their marks.
func shareAxis(charts ...*chart) {
	high := 0.0
	for _, c := range charts {
		for _, b := range c.Bars {
			high = max(high, b.Value, b.Mark, b.CI95[1])
		}
	}
	for _, c := range charts {
		c.X = newAxis(0, high, 5, c.Measure.tick)
	}
}
