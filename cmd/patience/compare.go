package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/folders"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/compare"
	"github.com/patience-rl/patience/train/runs"
)

func compareCommand() *cli.Command {
	return &cli.Command{
		Name: "compare", Usage: "say which settings train the better policy, over several seeds", ArgsUsage: "DIR…",
		Description: "Each DIR comes from train, or holds such folders. Runs that differ only in their seed are one setting.\n\n" +
			example("patience compare runs --split validation", "patience compare runs/fast runs/slow --episodes 10000 --json"),
		Flags:  append([]cli.Flag{workersFlag(), jsonFlag()}, unshardedDealFlags(env.Test, compare.DefaultEpisodes)...),
		Action: compareRuns,
	}
}

var runSearch = folders.Search{Holds: runs.Is, Noun: "training run", Want: "a folder from train, or one that holds such folders", Most: 2000}

func compareRuns(c *cli.Context) (err error) {
	if !c.Args().Present() {
		return usage.Errorf("compare needs the folders of training runs, as in patience compare runs")
	}
	config := compare.Config{Workers: c.Int("workers")}
	if config.Runs, err = runSearch.Find(c.Context, c.Args().Slice()); err != nil {
		return err
	}
	record, err := runs.ReadRecord(config.Runs[0])
	if err != nil {
		return err
	}
	if config.Game, err = games.FromID(record.Game); err != nil {
		return fmt.Errorf("%s: %w", config.Runs[0], err)
	}
	if config.Deals, err = readAllDeals(c, config.Game); err != nil {
		return err
	}
	bar := newProgressBar("games", len(config.Runs)*config.Deals.Len())
	config.Progress = bar.add
	result, err := compare.Run(c.Context, config)
	bar.close()
	if err != nil {
		return err
	}
	for _, note := range result.Notes {
		notef(c, "note: %s", note)
	}
	if c.Bool("json") {
		return printJSON(c, result)
	}
	printComparison(c, result)
	return nil
}

func printComparison(c *cli.Context, result *compare.Result) {
	interval := func(bounds *eval.Interval) string {
		if bounds == nil {
			return "cannot tell"
		}
		return percentRange(*bounds)
	}
	printf(c, "%s, %d %s deals from number %d; intervals are over seeds and deals", result.Name, result.Episodes, cmp.Or(result.Split, "listed"), result.Start)
	settings := table{{"SETTING", "DIFFERS IN", "SEEDS", "WIN RATE", "95% INTERVAL", "RUNS"}}
	for i, s := range result.Settings {
		settings.add(i+1, cmp.Or(s.String(), "-"), s.Seeds, percent(s.WinRate), interval(s.CI95), strings.Join(s.Runs, " "))
	}
	pairs := table{{"A", "B", "A - B", "95% INTERVAL", "VERDICT"}}
	for _, p := range result.Pairs {
		pairs.add(p.A+1, p.B+1, percent(p.Difference), interval(p.CI95), p.Verdict())
	}
	printTables(c, settings, pairs)
}
