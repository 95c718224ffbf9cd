package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/progress"
)

// listedDeals is the most deals whose lines are printed for people.
const listedDeals = 20

var solveCommand = &cli.Command{
	Name: "solve", Usage: "decide which deals can be won with every card known",
	Description: example("patience solve --game klondike --episodes 1000", "patience solve --game metro --start 7 --episodes 1 --json"),
	Flags: withDealFlags(env.Test, 100,
		switchFlag("progress-only", "allow only progress actions, as an agent has by default, and not every hand move"),
		outputFlag("out", "", "write the verdicts to `FILE`, one JSON line each"),
		gameFlag, shardFlag, maxStatesFlag, workersFlag, jsonFlag, resumeFlag, forceFlag),
	Action: steps(readGame, readShard, readDeals, solve),
}

func solve(c *call) error {
	config := eval.SolveConfig{
		Game: c.game, Deals: c.deals, Shard: c.shard.Index, Shards: c.shard.Count,
		MaxStates: int64(c.Int("max-states")), ProgressOnly: c.Bool("progress-only"), Workers: c.Int("workers"),
	}
	outputs := eval.Outputs{Out: c.String("out"), Resume: c.Bool("resume"), Force: c.Bool("force"), Note: c.note}
	if err := output.CheckApart(map[string][]string{"out": {outputs.Out}}, c.inputFiles()); err != nil {
		return err
	}
	deals := c.shard.Of(c.deals)
	asJSON, lines := c.Bool("json"), json.NewEncoder(c.App.Writer)
	config.Moves = asJSON || deals.Len() <= listedDeals
	onTerminal := term.IsTerminal(int(os.Stdout.Fd()))
	count := c.counter("deals", deals.Len())
	config.Record = func(solution *eval.Solution) error {
		defer count(1)
		if asJSON {
			if onTerminal {
				c.bar.Close()
			}
			return lines.Encode(solution)
		}
		if config.Moves {
			c.printf("deal %d: %s", solution.Episode, verdictText(solution))
		}
		return nil
	}
	total, err := eval.SolveAndSave(c.ctx, config, outputs)
	c.bar.Close()
	if err != nil {
		return err
	}
	if asJSON {
		c.remarkf("%s", tables.Solvability(total))
	} else if deals.Len() > 1 {
		printSolvability(c, deals, total)
	}
	return nil
}

func verdictText(solution *eval.Solution) string {
	text := fmt.Sprintf("%s (%d states)", solution.Verdict, solution.States)
	if len(solution.Moves) > 0 {
		text += ": " + strings.Join(solution.Moves, " ")
	}
	return text
}

func printSolvability(c *call, deals env.Deals, s *eval.Solvability) {
	spec := c.game.Spec()
	moves := "every hand move"
	if c.Bool("progress-only") {
		moves = "progress actions only"
	}
	c.printf("%s, %s, %s, %s states", spec.Name, tables.Starts(deals.Starts(spec)), moves, progress.Compact(float64(s.States)))
	verdicts := tables.New("VERDICT", "DEALS", "SHARE")
	verdicts.Add(solver.Winnable, s.Winnable, tables.Share(s.Winnable, s.Deals()))
	verdicts.Add(solver.Unwinnable, s.Unwinnable, tables.Share(s.Unwinnable, s.Deals()))
	verdicts.Add(solver.Unknown, s.Unknown, tables.Share(s.Unknown, s.Deals()))
	c.printf("%s", verdicts)
	c.printf("winnable share, unknowns counted both ways: %s (95%%), %s (99.9%%)", tables.Percent.Range(s.CI95), tables.Percent.Range(s.Interval(0.999)))
	if kept := s.Winnable - s.BeyondProgress; s.BeyondProgress > 0 {
		c.printf("progress actions alone win %d of the winnable deals (%s)", kept, tables.Share(kept, s.Winnable))
	}
}
