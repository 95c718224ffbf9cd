package main

import (
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/internal/dealchoice"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

var (
	positionsFlag = textFlag("positions", "", "take games in progress from `FILE`, or from standard input for -")
	shardFlag     = textFlag("shard", "", "take part `I/N` of the deals, counting from 0, as in 0/4")
)

// withDealFlags adds the flags that choose deals, with a command's default split and number.
func withDealFlags(split env.Split, episodes int, own ...cli.Flag) []cli.Flag {
	return append(own,
		textFlag("split", string(split), "deal from `SPLIT`: train, validation or test"),
		intFlag("start", 0, 0, limits.Start, "begin at deal number `K`"),
		intFlag("episodes", episodes, 1, limits.Episodes, "take `N` deals; without this flag, a file is taken whole"),
		textFlag("deals", "", "take the deals from `FILE`, or from standard input for -"),
		textFlag("deal-order", "", "read a bare list of cards in `ORDER`: piles, rows or reversed-stock"),
		positionsFlag)
}

// readDeals reads the flags of withDealFlags.
func readDeals(c *call) (err error) {
	if given := slices.DeleteFunc([]string{"deals", "positions", "split"}, func(name string) bool { return !c.IsSet(name) }); len(given) > 1 {
		return usage.Errorf("--%s and --%s both choose the deals; give one of them", given[0], given[1])
	}
	if c.IsSet("deal-order") && !c.IsSet("deals") {
		return usage.Errorf("--deal-order says how to read a file of deals; give --deals too")
	}
	choice := dealchoice.Choice{Split: c.String("split"), Start: int64(c.Int("start"))}
	if !c.IsSet(c.listFlag()) {
		c.deals, err = choice.OfSplit(c.Int("episodes"))
		return err
	}
	if c.IsSet("episodes") {
		choice.Episodes = c.Int("episodes")
	}
	if err := c.readList(c.parseList); err != nil {
		return err
	}
	c.deals, err = choice.OfList(c.String(c.listFlag()), c.deals)
	return err
}

var readShard = ifGiven("shard", func(c *call) error { return c.shard.Read("--shard", c.String("shard")) })

func keepShard(c *call) error {
	c.deals = c.shard.Of(c.deals)
	return nil
}

// listFlag names the flag that would give a file to start from.
func (c *call) listFlag() string {
	if c.IsSet("positions") {
		return "positions"
	}
	return "deals"
}

// readList has parse read the file that --deals or --positions names.
func (c *call) readList(parse func(name string, r io.Reader) error) error {
	path := c.String(c.listFlag())
	if path == "-" {
		return parse("standard input", c.App.Reader)
	}
	file, err := os.Open(path)
	if err != nil {
		return usage.Errorf("--%s: %w", c.listFlag(), err)
	}
	defer func() { _ = file.Close() }()
	return parse(path, file)
}

// parseList makes all of such a file the call's deals.
func (c *call) parseList(name string, r io.Reader) (err error) {
	if c.IsSet("deals") {
		c.deals, err = env.ReadGameDeals(c.game, name, r, c.String("deal-order"))
		if c.deals.HadMoves() {
			c.note(name + " holds moves, but --deals takes each game's opening deal; --positions takes where the game stands")
		}
		return err
	}
	positions, err := env.ReadPositions(c.game, name, r)
	switch {
	case err != nil:
	case c.Command.Name == "solve":
		// A verdict is exact, so it needs every card. It can be had of a game that is over, too.
		c.deals, err = env.WholePositions(positions)
	default:
		c.deals, err = env.DealPositions(positions, c.Uint64("seed"))
	}
	c.deals = c.deals.Named(name)
	return err
}

// inputFiles lists the files that the command's flags have it read, for output.CheckApart.
func (c *call) inputFiles() map[string][]string {
	inputs := map[string][]string{"game": games.Files(c.String("game"))}
	if list := c.listFlag(); c.String(list) != "-" {
		inputs[list] = []string{c.String(list)}
	}
	return inputs
}
