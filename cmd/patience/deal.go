package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/shuffle"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

func dealCommand() *cli.Command {
	return &cli.Command{
		Name: "deal", Usage: "print deals, as a deals file",
		Description: "The shuffle uniform gives the numbered deals of a split, and random gives new ones that no agent can look up.\n" +
			"The Metro sheet's four-piles shuffle starts from the pack in order, or from each deal of --deals.\n\n" +
			example("patience deal --game klondike-draw3 --episodes 100 > deals.txt",
				"patience deal --game klondike-draw3 --episodes 100 --shuffle random --winnable > secret.txt",
				"patience deal --game metro --shuffle four-piles --seed 7"),
		Flags: append([]cli.Flag{
			gameFlag(),
			&cli.StringFlag{Name: "shuffle", Value: "uniform", Usage: "shuffle by `METHOD`: uniform, random or four-piles"},
			&cli.Uint64Flag{Name: "seed", Base: 10, Usage: "`SEED` of the four-piles shuffle, or of the unknown cards of --positions"},
			switchFlag("winnable", "pass over the deals that the solver does not win"),
			switchFlag("keep-unknown", "leave the unknown cards of --positions as ??"),
			maxStatesFlag(solver.DefaultMaxStates), workersFlag(), jsonFlag(),
		}, dealFlags(env.Test, 1)...),
		Action: printDeals,
	}
}

// dealer overwrites deal with the i-th of deals, shuffled.
type dealer func(deal env.Deal, deals env.Deals, i int)

func readDealer(c *cli.Context, spec env.Spec) (dealer, error) {
	method := c.String("shuffle")
	if c.IsSet("positions") && method != "uniform" {
		return nil, usage.Errorf("--shuffle %.40s makes deals, but --positions gives games in progress; give one of them", method)
	}
	switch method {
	case "uniform":
		return func(deal env.Deal, deals env.Deals, i int) { deals.Fill(deal, i) }, nil
	case "random":
		if c.IsSet("deals") {
			return nil, usage.Errorf("--deals and --shuffle random both choose the deals; give one of them")
		}
		if c.IsSet("seed") || c.IsSet("split") {
			notef(c, "warning: --shuffle random takes no notice of --seed or --split")
		}
		return func(deal env.Deal, _ env.Deals, _ int) { shuffle.Secretly(deal) }, nil
	case "four-piles":
		seed, isListed := c.Uint64("seed"), c.IsSet("deals")
		return func(deal env.Deal, deals env.Deals, i int) {
			copy(deal, spec.NewDeal())
			if isListed {
				deals.Fill(deal, i)
			}
			rng := env.NewRand(seed, uint64(deals.Number(i)))
			shuffle.FourPiles(deal, &rng)
		}, nil
	default:
		return nil, usage.Errorf("--shuffle is %.40q, want uniform, random or four-piles", method)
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
	if c.Bool("keep-unknown") {
		if c.Bool("winnable") {
			return usage.Errorf("--winnable needs every card; leave out --keep-unknown")
		}
		deals = deals.Undrawn()
	}
	spec := game.Spec()
	fill, err := readDealer(c, spec)
	if err != nil {
		return err
	}
	if deals.Len() > limits.ListedDeals {
		notef(c, "warning: --deals reads at most %d deals from a file; --shard cuts these into parts", limits.ListedDeals)
	}
	out, asJSON := bufio.NewWriter(c.App.Writer), c.Bool("json")
	printDeal := func(number int64, deal string) error {
		if deals.ArePositions(spec) {
			deal = deals.SplitOf(spec, int(number-deals.Number(0))).Mark(deal)
		}
		if asJSON {
			quoted, _ := json.Marshal(deal) // a string always can be
			deal = fmt.Sprintf(`{"episode":%d,"deal":%s}`, number, quoted)
		}
		if _, err := fmt.Fprintln(out, deal); err != nil {
			return err
		}
		return c.Err()
	}
	if c.Bool("winnable") {
		err = findWinnable(c, game, deals, fill, printDeal)
	} else {
		deal := deals.NewDeal(spec)
		for i := 0; i < deals.Len() && err == nil; i++ {
			fill(deal, deals, i)
			err = printDeal(deals.Number(i), spec.FormatStart(game, deal))
		}
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// findWinnable keeps the winnable deals of a list, or goes on through a split until it has as many as were asked for.
func findWinnable(c *cli.Context, game env.Game, deals env.Deals, fill dealer, found func(number int64, deal string) error) error {
	const mostAtOnce = 4096
	wanted, spec := deals.Len(), game.Spec()
	if deals.Split() != "" {
		if c.IsSet("shard") {
			return usage.Errorf("--winnable goes on past the end of a --shard, so shards would overlap; give each part its own --start, far apart")
		}
		deals = deals.Slice(0, math.MaxInt32)
	}
	bar := newProgressBar("deals", wanted)
	defer bar.close()
	for bar.done < wanted && deals.Len() > 0 {
		batch := make([]env.Deal, min(wanted-bar.done, deals.Len(), mostAtOnce))
		for i := range batch {
			batch[i] = deals.NewDeal(spec)
			fill(batch[i], deals, i)
		}
		_, err := eval.Solve(c.Context, eval.SolveConfig{
			Game: game, Deals: env.ListDeals(batch).NumberedFrom(deals.Number(0)), MaxStates: int64(c.Int("max-states")), Workers: c.Int("workers"),
			Record: func(solution *eval.Solution) error {
				if solution.Verdict != solver.Winnable {
					return nil
				}
				bar.add(1)
				return found(solution.Episode, solution.Deal)
			},
		})
		if err != nil {
			return err
		}
		deals = deals.Slice(len(batch), deals.Len())
	}
	return nil
}
