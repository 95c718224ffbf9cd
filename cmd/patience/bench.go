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
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/torch"
)

func benchCommand() *cli.Command {
	about := "Workloads:\n"
	for _, workload := range bench.Workloads() {
		about += fmt.Sprintf("  %-7s %s\n", workload.Name, workload.About)
	}
	return &cli.Command{
		Name: "bench", Usage: "measure steps a second, on one core and on all",
		Description: about + "\n" + example("patience bench", "patience bench --game metro --workload vector --json"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "game", Usage: "measure only `GAME`, not klondike-draw3 and metro"},
			&cli.StringSliceFlag{Name: "workload", Usage: "measure only the workload `NAME`; may be repeated"},
			durationFlag("time", time.Second, time.Hour, "run each measurement for at least `TIME`"),
			intFlag("workers", 0, 0, limits.Workers, "compare one core with `N`, or with all for 0"),
			jsonFlag(),
		},
		Action: runBench,
	}
}

func readBenchGames(c *cli.Context) ([]env.Game, error) {
	if c.IsSet("game") {
		game, err := readGame(c)
		return []env.Game{game}, err
	}
	klondike, klondikeErr := games.Parse("klondike-draw3")
	metro, metroErr := games.Parse("metro")
	return []env.Game{klondike, metro}, errors.Join(klondikeErr, metroErr)
}

func readWorkloads(c *cli.Context) ([]bench.Workload, error) {
	all, chosen := bench.Workloads(), c.StringSlice("workload")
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

func runBench(c *cli.Context) error {
	games, gamesErr := readBenchGames(c)
	workloads, workloadsErr := readWorkloads(c)
	if err := errors.Join(gamesErr, workloadsErr); err != nil {
		return err
	}
	results, err := measure(c, games, workloads)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, map[string]any{
			"version": c.App.Version, "platform": runtime.GOOS + "/" + runtime.GOARCH, "cores": runtime.NumCPU(), "results": results,
		})
	}
	rows := table{{"GAME", "WORKLOAD", "CORES", "STEPS/S", "STEPS/CPU-S", "GAIN", "ALLOCS/STEP"}}
	var alone float64
	for _, r := range results {
		if r.Workers == 1 {
			alone = r.StepsPerSecond
		}
		rows.add(r.Game, r.Workload, r.Workers, compact(r.StepsPerSecond), compact(r.StepsPerCPUSecond),
			fmt.Sprintf("%.2f", r.StepsPerSecond/alone), fmt.Sprintf("%.3f", r.AllocationsPerStep))
	}
	rows.print(c)
	return nil
}

func measure(c *cli.Context, games []env.Game, workloads []bench.Workload) (results []bench.Result, _ error) {
	cores := slices.Compact([]int{1, parallel.Workers(c.Int("workers"))})
	bar := newProgressBar("measurements", len(games)*len(workloads)*len(cores))
	var skipped error
	for _, game := range games {
		for _, workload := range workloads {
			if !workload.Suits(game) && !c.IsSet("workload") {
				bar.add(len(cores))
				continue
			}
			for _, workers := range cores {
				result, err := workload.Measure(c.Context, game, workers, c.Duration("time"))
				bar.add(1)
				switch {
				case errors.Is(err, torch.ErrNotBuilt) && !c.IsSet("workload"):
					skipped = err
				case err != nil:
					bar.close()
					return nil, err
				default:
					results = append(results, result)
				}
			}
		}
	}
	bar.close()
	if skipped != nil {
		notef(c, "note: training is left out: %v", skipped)
	}
	return results, nil
}
