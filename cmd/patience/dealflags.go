package main

import (
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/internal/dealchoice"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
)

// dealFlags choose deals, with a command's default split and number.
func dealFlags(split env.Split, episodes int) []cli.Flag {
	return append(unshardedDealFlags(split, episodes), &cli.StringFlag{Name: "shard", Usage: "take range `I/N` of the deals, counting from 0"})
}

func unshardedDealFlags(split env.Split, episodes int) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "split", Value: string(split), Usage: "deal from `SPLIT`: train, validation or test"},
		intFlag("start", 0, 0, limits.Start, "begin at deal number `K`"),
		intFlag("episodes", episodes, 1, limits.Episodes, "take `N` deals; of a file, all of them unless given"),
		&cli.StringFlag{Name: "deals", Usage: "take the deals from `FILE`, or from standard input for -"},
		positionsFlag(),
		&cli.StringFlag{Name: "deal-order", Usage: "read a bare list of cards in `ORDER`: piles, rows or reversed-stock"},
	}
}

// readDeals returns the deals that dealFlags chose, cut down to the shard.
func readDeals(c *cli.Context, game env.Game) (env.Deals, error) {
	index, count, err := readShard(c)
	if err != nil {
		return env.Deals{}, err
	}
	deals, err := readAllDeals(c, game)
	return deals.Shard(index, count), err
}

// readShard returns 0 of 1 when --shard is not given.
func readShard(c *cli.Context) (index, count int, err error) {
	shard := task.Shard{Count: 1}
	if c.IsSet("shard") {
		err = shard.Read("--shard", c.String("shard"))
	}
	return shard.Index, shard.Count, err
}

// readAllDeals returns the deals of all shards together.
func readAllDeals(c *cli.Context, game env.Game) (env.Deals, error) {
	choice := dealchoice.Choice{Split: c.String("split"), Start: int64(c.Int("start"))}
	if c.IsSet("episodes") {
		choice.Episodes = c.Int("episodes")
	}
	if err := checkListFlags(c); err != nil {
		return env.Deals{}, err
	}
	if !c.IsSet(listFlag(c)) {
		return choice.OfSplit(c.Int("episodes"))
	}
	deals, err := readList(c, game)
	if err != nil {
		return env.Deals{}, err
	}
	return choice.OfList(c.String(listFlag(c)), deals)
}
