package train

import (
	"maps"
	"slices"

	"github.com/patience-rl/patience/train/runs"
)

// Observe adds a value to a metric, whose mean is logged every Config.LogEvery steps.
func (r *Run) Observe(name string, value float64) { r.observeSum(name, value, 1) }

// observeSum is Observe for count values, given their sum.
func (r *Run) observeSum(name string, sum float64, count int) {
	m := r.counters.Means[name]
	r.counters.Means[name] = mean{m.Sum + sum, m.Count + float64(count)}
}

func (r *Run) logValue(name string, value float64) error {
	return r.log.Add(name, runs.Point{Step: r.counters.Steps, Seconds: r.counters.Seconds, Value: value})
}

func (r *Run) flushMetrics() error {
	c := &r.counters
	r.Observe("charts/SPS", float64(c.Steps-c.Logged.Step)/max(c.Seconds-c.Logged.Seconds, 1e-6))
	for _, name := range slices.Sorted(maps.Keys(c.Means)) {
		if err := r.logValue(name, c.Means[name].Sum/c.Means[name].Count); err != nil {
			return err
		}
	}
	clear(c.Means)
	c.Logged = runs.Point{Step: c.Steps, Seconds: c.Seconds}
	return nil
}
