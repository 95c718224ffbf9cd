package main

import (
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

func positionsFlag() cli.Flag {
	return &cli.StringFlag{Name: "positions", Usage: "take games in progress from `FILE`, or from standard input for -"}
}

// listFlag names the flag that would give a file to start from.
func listFlag(c *cli.Context) string {
	if c.IsSet("positions") {
		return "positions"
	}
	return "deals"
}

func checkListFlags(c *cli.Context) error {
	given := slices.DeleteFunc([]string{"deals", "positions", "split"}, func(name string) bool { return !c.IsSet(name) })
	if len(given) > 1 {
		return usage.Errorf("--%s and --%s both choose the deals; give one of them", given[0], given[1])
	}
	if c.IsSet("deal-order") && !c.IsSet("deals") {
		return usage.Errorf("--deal-order says how to read a file of deals; give --deals too")
	}
	return nil
}

// readList returns all of the file that --deals or --positions names.
func readList(c *cli.Context, game env.Game) (env.Deals, error) {
	if !c.IsSet("positions") {
		return readDealsFile(c, game)
	}
	return readInput(c, "positions", func(name string, r io.Reader) (deals env.Deals, err error) {
		positions, err := env.ReadPositions(game, name, r)
		switch {
		case err != nil:
		case c.Command.Name == "solve":
			// A verdict is exact, so it needs every card. It can be had of a game that is over, too.
			deals, err = env.WholePositions(positions)
		default:
			deals, err = env.DealPositions(positions, c.Uint64("seed"))
		}
		return deals.Named(name), err
	})
}

func readDealsFile(c *cli.Context, game env.Game) (env.Deals, error) {
	return readInput(c, "deals", func(name string, r io.Reader) (env.Deals, error) {
		deals, err := env.ReadGameDeals(game, name, r, c.String("deal-order"))
		if deals.HadMoves() {
			notef(c, "note: %s holds moves, but --deals takes each game's opening deal; --positions takes where the game stands", name)
		}
		return deals, err
	})
}

func readPositions(c *cli.Context, game env.Game) ([]env.Position, error) {
	return readInput(c, "positions", func(name string, r io.Reader) ([]env.Position, error) { return env.ReadPositions(game, name, r) })
}

// readInput reads the file that a flag names.
func readInput[T any](c *cli.Context, flag string, read func(name string, r io.Reader) (T, error)) (none T, _ error) {
	path := c.String(flag)
	if path == "-" {
		return read("standard input", c.App.Reader)
	}
	file, err := os.Open(path)
	if err != nil {
		return none, usage.Errorf("--%s: %w", flag, err)
	}
	defer func() { _ = file.Close() }()
	return read(path, file)
}
