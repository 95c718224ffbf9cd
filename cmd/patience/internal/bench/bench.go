// Package bench times the work that users wait for. Start at [Workload];
// workloads.go lists them.
package bench

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/patience-rl/patience/env"
)

// Result is one workload's speed.
type Result struct {
	Game       string  `json:"game"`
	Workload   string  `json:"workload"`
	Workers    int     `json:"workers"`
	Steps      int64   `json:"steps"`
	Seconds    float64 `json:"seconds"`
	CPUSeconds float64 `json:"cpu_seconds"`

	StepsPerSecond    float64 `json:"steps_per_second"`
	StepsPerCPUSecond float64 `json:"steps_per_cpu_second"`
	// AllocationsPerStep counts Go's heap, and not libtorch's.
	AllocationsPerStep float64 `json:"allocations_per_step"`
}

// Measure repeats a workload on that many cores for at least the given time.
func (w Workload) Measure(ctx context.Context, game env.Game, workers int, atLeast time.Duration) (Result, error) {
	r := Result{Game: game.Spec().Name, Workload: w.Name, Workers: workers}
	scratch, err := os.MkdirTemp("", "patience-bench")
	if err != nil {
		return r, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	// Otherwise the collector and an export's writer would borrow idle cores.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	round, err := w.prepare(ctx, setting{game, workers, scratch})
	if err != nil {
		return r, err
	}

	runtime.GC()
	allocated, cpu, began := allocations(), cpuTime(), time.Now()
	// A coarse CPU clock must have moved, too.
	for r.CPUSeconds == 0 || r.Seconds < atLeast.Seconds() {
		if ctx.Err() != nil {
			return r, context.Cause(ctx)
		}
		steps, err := round()
		if err != nil {
			return r, err
		}
		r.Steps, r.Seconds, r.CPUSeconds = r.Steps+steps, time.Since(began).Seconds(), (cpuTime() - cpu).Seconds()
	}
	steps := float64(r.Steps)
	r.StepsPerSecond, r.StepsPerCPUSecond, r.AllocationsPerStep = steps/r.Seconds, steps/r.CPUSeconds, float64(allocations()-allocated)/steps
	return r, nil
}

func allocations() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}
