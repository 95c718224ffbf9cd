package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/bench"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/progress"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/torch"
)

var benchCommand = &cli.Command{
	Name: "bench", Usage: "measure steps a second, on one core and on all",
	Description: describeWorkloads() + example("patience bench", "patience bench --game metro --workload vector --json"),
	Flags: []cli.Flag{
		textFlag("game", "", "measure `GAME`, in place of klondike-draw3 and metro"),
		&cli.StringSliceFlag{Name: "workload", Usage: "measure only the workload `NAME`; may be repeated"},
		durationFlag("time", time.Second, time.Hour, "run each measurement for at least `TIME`"),
		intFlag("workers", 0, 0, limits.Workers, "compare one core with `N`, or with all for 0"),
		jsonFlag,
	},
	Action: steps(ifGiven("game", readGame), runBench),
}

func describeWorkloads() string {
	rows := &tables.Table{Title: "Workloads:"}
	for _, workload := range bench.Workloads {
		rows.Add("  "+workload.Name, workload.About)
	}
	return rows.String() + "\n\n"
}

func benchGames(c *call) ([]env.Game, error) {
	if c.game != nil {
		return []env.Game{c.game}, nil
	}
	klondike, klondikeErr := games.Parse("klondike-draw3")
	metro, metroErr := games.Parse("metro")
	return []env.Game{klondike, metro}, errors.Join(klondikeErr, metroErr)
}

func readWorkloads(c *call) ([]bench.Workload, error) {
	all, chosen := slices.Clone(bench.Workloads), c.StringSlice("workload")
	var names []string
	for _, workload := range all {
		names = append(names, workload.Name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return nil, usage.Errorf("--workload is %.40q, want one of %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(w bench.Workload) bool { return len(chosen) > 0 && !slices.Contains(chosen, w.Name) }), nil
}

func runBench(c *call) error {
	games, gamesErr := benchGames(c)
	workloads, workloadsErr := readWorkloads(c)
	if err := errors.Join(gamesErr, workloadsErr); err != nil {
		return err
	}
	results, err := measure(c, games, workloads)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(map[string]any{
			"version": c.App.Version, "platform": runtime.GOOS + "/" + runtime.GOARCH, "cores": runtime.NumCPU(), "results": results,
		})
	}
	rows := tables.New("GAME", "WORKLOAD", "CORES", "STEPS/S", "STEPS/CPU-S", "GAIN", "ALLOCS/STEP")
	var alone float64
	for _, r := range results {
		if r.Workers == 1 {
			alone = r.StepsPerSecond
		}
		rows.Add(r.Game, r.Workload, r.Workers, progress.Compact(r.StepsPerSecond), progress.Compact(r.StepsPerCPUSecond),
			fmt.Sprintf("%.2f", r.StepsPerSecond/alone), fmt.Sprintf("%.3f", r.AllocationsPerStep))
	}
	c.printf("%s", rows)
	return nil
}

func measure(c *call, games []env.Game, workloads []bench.Workload) (results []bench.Result, _ error) {
	cores := slices.Compact([]int{1, parallel.Workers(c.Int("workers"))})
	count := c.counter("measurements", len(games)*len(workloads)*len(cores))
	var skipped error
	for _, game := range games {
		for _, workload := range workloads {
			for _, workers := range cores {
				if !workload.Suits(game) && !c.IsSet("workload") {
					count(1)
					continue
				}
				result, err := workload.Measure(c.ctx, game, workers, c.Duration("time"))
				count(1)
				switch {
				case errors.Is(err, torch.ErrNotBuilt) && !c.IsSet("workload"):
					skipped = err
				case err != nil:
					return nil, err
				default:
					results = append(results, result)
				}
			}
		}
	}
	if skipped != nil {
		c.bar.Close()
		c.remarkf("note: training is left out: %v", skipped)
	}
	return results, nil
}
