package main

import (
	"bufio"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/usage"
)

func dealCommand() *cli.Command {
	return &cli.Command{
		Name: "deal", Usage: "print deals, as a deals file",
		Description: "The Metro sheet's four-piles shuffle starts from the pack in order, or from each deal of --deals.\n\n" +
			example("patience deal --game klondike-draw3 --episodes 100 > deals.txt", "patience deal --game metro --shuffle four-piles --seed 7"),
		Flags: append([]cli.Flag{
			gameFlag(),
			&cli.StringFlag{Name: "shuffle", Value: "uniform", Usage: "shuffle by `METHOD`: uniform or four-piles"},
			&cli.Uint64Flag{Name: "seed", Base: 10, Usage: "`SEED` of the four-piles shuffle"},
			jsonFlag(),
		}, dealFlags(env.Test, 1)...),
		Action: printDeals,
	}
}

func printDeals(c *cli.Context) error {
	game, err := readGame(c)
	if err != nil {
		return err
	}
	deals, err := readDeals(c, game)
	if err != nil {
		return err
	}
	shuffle := c.String("shuffle")
	if shuffle != "uniform" && shuffle != "four-piles" {
		return usage.Errorf("--shuffle is %.40q, want uniform or four-piles", shuffle)
	}
	spec, out := game.Spec(), bufio.NewWriter(c.App.Writer)
	for i := 0; i < deals.Len() && err == nil; i++ {
		deal := spec.NewDeal()
		if shuffle == "uniform" || c.IsSet("deals") {
			deals.Fill(deal, i)
		}
		if shuffle == "four-piles" {
			rng := env.NewRand(c.Uint64("seed"), uint64(deals.Number(i)))
			metro.FourPileShuffle(deal, &rng)
		}
		line := spec.FormatDeal(deal)
		if c.Bool("json") {
			line = fmt.Sprintf(`{"episode":%d,"deal":%q}`, deals.Number(i), line)
		}
		if _, err = fmt.Fprintln(out, line); err == nil {
			err = c.Err()
		}
	}
	if err != nil {
		return err
	}
	return out.Flush()
}
