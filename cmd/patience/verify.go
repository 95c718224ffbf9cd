package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/usage"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "replay a dataset through the rules and check every column", ArgsUsage: "DIR",
		Description: example("patience verify data/draw3", "patience verify data/draw3 --agent heuristic"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "agent", Usage: "also check that `AGENT` gives the stored actions, probabilities and values"},
			&cli.StringFlag{Name: "shard", Usage: "check only shard `I/N`"},
			execTimeoutFlag(), workersFlag(), jsonFlag(),
		},
		Action: verify,
	}
}

func openToVerify(c *cli.Context) (*datasets.Dataset, error) {
	if c.NArg() != 1 {
		return nil, usage.Errorf("verify takes one folder, as in patience verify data/draw3")
	}
	if !c.IsSet("shard") {
		return datasets.Open(c.Args().First())
	}
	index, count, err := readShard(c)
	if err != nil {
		return nil, err
	}
	return datasets.OpenShard(c.Args().First(), index, count)
}

func verify(c *cli.Context) error {
	dataset, err := openToVerify(c)
	if err != nil {
		return err
	}
	game, err := games.FromID(dataset.Game)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Args().First(), err)
	}
	bar := newProgressBar("games", dataset.Len())
	options := datasets.VerifyOptions{Workers: c.Int("workers"), Progress: bar.add}
	if c.IsSet("agent") {
		player, err := readPlayer(c, game, c.String("agent"))
		if err != nil {
			return err
		}
		options.Player = &player
	}
	err = dataset.Verify(c.Context, game, options)
	bar.close()
	if err != nil {
		return err
	}
	return printDataset(c, "verified", c.Args().First(), dataset.Header, dataset.Totals())
}
