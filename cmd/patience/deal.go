package main

import (
	"cmp"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/shuffle"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

var dealCommand = &cli.Command{
	Name: "deal", Usage: "print deals, for --deals",
	Description: "There are three shuffles:\n" +
		"  uniform     gives the numbered deals of a split\n" +
		"  random      gives new deals, which no agent can look up\n" +
		"  four-piles  is the Metro Solo sheet's, of the pack in order or of each deal of --deals\n\n" +
		example("patience deal --game klondike --episodes 100 > deals.txt",
			"patience deal --game klondike --episodes 100 --shuffle random --winnable > secret.txt",
			"patience deal --game metro --shuffle four-piles --seed 7"),
	Flags: withDealFlags(env.Test, 1,
		textFlag("shuffle", "uniform", "shuffle by `METHOD`: uniform, random or four-piles"),
		&cli.Uint64Flag{Name: "seed", Base: 10, Usage: "seed the four-piles shuffle, or the unknown cards of --positions, with `N`"},
		switchFlag("winnable", "keep only the deals that the solver wins"),
		switchFlag("keep-unknown", "leave the unknown cards of --positions as ??"),
		gameFlag, shardFlag, maxStatesFlag, workersFlag, jsonFlag),
	Action: steps(readGame, readShard, readDeals, keepShard, printDeals),
}

// printedDeal is a line of JSON that --deals reads.
type printedDeal struct {
	Episode int64  `json:"episode"`
	Deal    string `json:"deal"`
}

func (d printedDeal) String() string { return d.Deal }

// dealer overwrites deal with the i-th of deals, shuffled.
type dealer func(deal env.Deal, deals env.Deals, i int)

func readDealer(c *call, spec env.Spec) (dealer, error) {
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
			c.warn("--shuffle random takes no notice of --seed or --split")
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

func printDeals(c *call) error {
	deals, spec := c.deals, c.game.Spec()
	if c.Bool("keep-unknown") {
		if c.Bool("winnable") {
			return usage.Errorf("--winnable needs every card; leave out --keep-unknown")
		}
		deals = deals.Undrawn()
	}
	fill, err := readDealer(c, spec)
	if err != nil {
		return err
	}
	if deals.Len() > limits.ListedDeals {
		c.remarkf("warning: --deals reads at most %d deals from a file; --shard cuts these into parts", limits.ListedDeals)
	}
	printRecord := c.recordPrinter()
	printDeal := func(number int64, deal string) error {
		if deals.ArePositions(spec) {
			deal = deals.SplitOf(spec, int(number-deals.Number(0))).Mark(deal)
		}
		return cmp.Or(printRecord(printedDeal{number, deal}), c.ctx.Err())
	}
	if c.Bool("winnable") {
		return findWinnable(c, fill, printDeal)
	}
	deal := deals.NewDeal(spec)
	for i := 0; i < deals.Len() && err == nil; i++ {
		fill(deal, deals, i)
		err = printDeal(deals.Number(i), spec.FormatStart(c.game, deal))
	}
	return err
}

// findWinnable keeps the winnable deals of a list, or goes on through a split until it has as many as were asked for.
func findWinnable(c *call, fill dealer, found func(number int64, deal string) error) error {
	const mostAtOnce = 4096
	deals, wanted, spec := c.deals, c.deals.Len(), c.game.Spec()
	if deals.Split() != "" {
		if c.IsSet("shard") {
			return usage.Errorf("--winnable goes on past the end of a --shard, so shards would overlap; give each part its own --start, far apart")
		}
		deals = deals.Slice(0, math.MaxInt32)
	}
	show, kept := c.progress("deals"), 0
	for kept < wanted && deals.Len() > 0 {
		batch := make([]env.Deal, min(wanted-kept, deals.Len(), mostAtOnce))
		for i := range batch {
			batch[i] = deals.NewDeal(spec)
			fill(batch[i], deals, i)
		}
		_, err := eval.Solve(c.ctx, eval.SolveConfig{
			Game: c.game, Deals: env.ListDeals(batch).NumberedFrom(deals.Number(0)), MaxStates: int64(c.Int("max-states")), Workers: c.Int("workers"),
			Record: func(solution *eval.Solution) error {
				if solution.Verdict != solver.Winnable {
					return nil
				}
				kept++
				show(kept, wanted)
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
