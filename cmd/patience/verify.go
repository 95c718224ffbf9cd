package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env/games"
)

var verifyCommand = &cli.Command{
	Name: "verify", Usage: "replay a dataset through the rules and check every column",
	ArgsUsage: "DIR", UsageText: "one dataset's folder",
	Description: example("patience verify data/klondike", "patience verify data/klondike --agent heuristic"),
	Flags: []cli.Flag{
		textFlag("agent", "", "also check that `AGENT` gives the stored actions, probabilities and values"),
		textFlag("shard", "", "check only shard `I/N`"),
		execTimeoutFlag, workersFlag, jsonFlag,
	},
	Action: steps(readShard, verify),
}

func verify(c *call) (err error) {
	var dataset *datasets.Dataset
	dir := c.Args().First()
	if c.IsSet("shard") {
		dataset, err = datasets.OpenShard(dir, c.shard.Index, c.shard.Count)
	} else {
		dataset, err = datasets.Open(dir)
	}
	if err != nil {
		return err
	}
	if c.game, err = games.FromID(dataset.Game); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	options := datasets.VerifyOptions{Workers: c.Int("workers"), Progress: c.counter("games", dataset.Len())}
	if c.IsSet("agent") {
		if err := readAgent(c); err != nil {
			return err
		}
		options.Player = &c.player
	}
	if err := dataset.Verify(c.ctx, c.game, options); err != nil {
		return err
	}
	return printDataset(c, "verified", &task.Dataset{Dir: dir, Header: dataset.Header, Totals: dataset.Totals()})
}
