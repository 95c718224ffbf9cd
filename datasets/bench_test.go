package datasets

import (
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/internal/must"
)

func BenchmarkExport(b *testing.B) {
	for _, game := range []string{"klondike", "klondike-draw3", "klondike-draw3:observation=planes", "metro:observation=planes"} {
		b.Run(game, func(b *testing.B) {
			config, dir := configOf(game, 20_000), b.TempDir()
			config.Player, config.Force = agents.Random(), true
			var totals Totals
			for b.Loop() {
				totals = must.Get(Export(b.Context(), dir, config)).Totals()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(totals.Steps), "ns/step")
			b.ReportMetric(float64(totals.Bytes)/float64(totals.Steps), "bytes/step")
		})
	}
}
