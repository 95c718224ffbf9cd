package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/internal/dealchoice"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

const maxEpisodes = 1_000_000_000

// dealFlags choose deals, with a command's default split and number.
func dealFlags(split env.Split, episodes int) []cli.Flag {
	return append(unshardedDealFlags(split, episodes), &cli.StringFlag{Name: "shard", Usage: "take range `I/N` of the deals, counting from 0"})
}

func unshardedDealFlags(split env.Split, episodes int) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "split", Value: string(split), Usage: "deal from `SPLIT`: train, validation or test"},
		intFlag("start", 0, 0, limits.Start, "begin at deal number `K`"),
		intFlag("episodes", episodes, 1, maxEpisodes, "take `N` deals; of a file, all of them unless given"),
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
	if !c.IsSet("shard") {
		return 0, 1, nil
	}
	left, right, _ := strings.Cut(c.String("shard"), "/")
	index, indexErr := strconv.Atoi(left)
	count, countErr := strconv.Atoi(right)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > limits.Shards {
		return 0, 0, usage.Errorf("--shard is %.40q, want I/N with I from 0 to N-1 and N at most %d, as in 0/4", c.String("shard"), limits.Shards)
	}
	return index, count, nil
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
	path := c.String(listFlag(c))
	deals, err := readList(c, game)
	if err != nil {
		return env.Deals{}, err
	}
	return choice.OfList(path, deals)
}
