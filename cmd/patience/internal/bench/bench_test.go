package bench

import (
	"errors"
	"runtime"
	"testing"

	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/train/torch"
)

// BenchmarkWorkloads uses as many cores as -cpu gives.
func BenchmarkWorkloads(b *testing.B) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game, err := games.Parse(name)
		if err != nil {
			b.Fatal(err)
		}
		for _, workload := range Workloads {
			b.Run(name+"/"+workload.Name, func(b *testing.B) {
				round, err := workload.prepare(b.Context(), setting{game, runtime.GOMAXPROCS(0), b.TempDir()})
				if errors.Is(err, torch.ErrNotBuilt) {
					b.Skip(err)
				}
				var steps, total int64
				b.ReportAllocs()
				b.ResetTimer()
				for i := 0; i < b.N && err == nil; i++ {
					steps, err = round()
					total += steps
				}
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(total)/b.Elapsed().Seconds(), "steps/s")
			})
		}
	}
}
