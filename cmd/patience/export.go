package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "write an agent's games as a Parquet dataset",
		Description: example(
			"patience export --game klondike-draw3 --agent heuristic --episodes 10000 --out data/draw3",
			"patience export --game metro --agent random --episodes 1000000 --shard 0/4 --out data/metro"),
		Flags: append([]cli.Flag{
			gameFlag(),
			&cli.StringFlag{Name: "agent", Usage: agentUsage},
			outputFlag("out", "write the dataset to `DIR`, which its shards may share"),
			&cli.StringFlag{Name: "features", Usage: "store each legal action's features too: those of `SET`, or with no name those that training uses"},
			switchFlag("solve", "store whether the deal can still be won after each legal action, with all cards known"),
			maxStatesFlag(datasets.DefaultSolveStates),
			execTimeoutFlag(), seedFlag(), workersFlag(), jsonFlag(), resumeFlag(), forceFlag(),
		}, dealFlags(env.Train, 1000)...),
		Action: export,
	}
}

func readExportConfig(c *cli.Context) (config datasets.Config, err error) {
	config = datasets.Config{
		Seed: c.Uint64("seed"), Workers: c.Int("workers"), FeatureSet: c.String("features"), Resume: c.Bool("resume"), Force: c.Bool("force"),
		Note: notes(c, "note"),
	}
	if config.SolveStates, err = readSolveStates(c); err != nil {
		return config, err
	}
	if config.Game, err = readGame(c); err != nil {
		return config, err
	}
	if config.Player, err = readPlayer(c, config.Game, c.String("agent")); err != nil {
		return config, err
	}
	if config.Shard, config.Shards, err = readShard(c); err != nil {
		return config, err
	}
	if !c.IsSet("out") {
		return config, usage.Errorf("--out is needed, as in --out data/draw3")
	}
	config.Deals, err = readAllDeals(c, config.Game)
	return config, err
}

func export(c *cli.Context) error {
	config, err := readExportConfig(c)
	if err != nil {
		return err
	}
	bar := newProgressBar("games", config.Deals.Shard(config.Shard, config.Shards).Len())
	config.Progress = func(played int) { bar.add(played - bar.done) }
	manifest, err := datasets.Export(c.Context, c.String("out"), config)
	bar.close()
	if err != nil {
		return err
	}
	return printDataset(c, "wrote", c.String("out"), manifest.Header, manifest.Totals())
}

func printDataset(c *cli.Context, verb, dir string, header datasets.Header, totals datasets.Totals) error {
	if c.Bool("json") {
		return printJSON(c, struct {
			Dir string `json:"dir"`
			datasets.Header
			datasets.Totals
		}{dir, header, totals})
	}
	if c.IsSet("shard") {
		dir = fmt.Sprintf("shard %s of %s", c.String("shard"), dir)
	}
	printf(c, "%s %s", verb, dir)
	rows := table{{"GAME", "AGENT", "EPISODES", "WINS", "STEPS", "FILES", "SIZE"}}
	rows.add(header.GameName, header.Agent, totals.Episodes, totals.Wins, totals.Steps, totals.Files, compact(float64(totals.Bytes))+"B")
	rows.print(c)
	if totals.BadReplies > 0 {
		printf(c, "Bad replies: %d", totals.BadReplies)
	}
	return nil
}
