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
)

const (
	maxMaxStates = 1_000_000_000_000
	// listedDeals is the most deals whose lines are printed for people.
	listedDeals = 20
)

func solveCommand() *cli.Command {
	return &cli.Command{
		Name: "solve", Usage: "decide which deals can be won with every card known",
		Description: example(
			"patience solve --game klondike-draw3 --episodes 1000",
			"patience solve --game metro --start 7 --episodes 1 --json",
		),
		Flags: append([]cli.Flag{
			gameFlag(), maxStatesFlag(solver.DefaultMaxStates),
			switchFlag("progress-only", "allow only progress actions, not every hand move"),
			outputFlag("out", "write the verdicts to `FILE`, one JSON line each"),
			workersFlag(), jsonFlag(), resumeFlag(), forceFlag(),
		}, dealFlags(env.Test, 100)...),
		Action: solve,
	}
}

func maxStatesFlag(states int) cli.Flag {
	return intFlag("max-states", states, 1, maxMaxStates, "let the solver give up on a position after `N` states")
}

func solve(c *cli.Context) (err error) {
	config := eval.SolveConfig{MaxStates: int64(c.Int("max-states")), ProgressOnly: c.Bool("progress-only"), Workers: c.Int("workers")}
	if config.Game, err = readGame(c); err != nil {
		return err
	}
	if config.Shard, config.Shards, err = readShard(c); err != nil {
		return err
	}
	if config.Deals, err = readAllDeals(c, config.Game); err != nil {
		return err
	}
	outputs := eval.Outputs{Out: c.String("out"), Resume: c.Bool("resume"), Force: c.Bool("force"), Note: notes(c, "note")}
	if err := output.CheckApart(map[string][]string{"out": {outputs.Out}}, inputFiles(c)); err != nil {
		return err
	}
	deals := config.Deals.Shard(config.Shard, config.Shards)
	asJSON, lines := c.Bool("json"), json.NewEncoder(c.App.Writer)
	config.Moves = asJSON || deals.Len() <= listedDeals
	onTerminal := term.IsTerminal(int(os.Stdout.Fd()))
	bar := newProgressBar("deals", deals.Len())
	config.Record = func(solution *eval.Solution) error {
		defer bar.add(1)
		if config.Moves && onTerminal {
			bar.close()
		}
		if asJSON {
			return lines.Encode(solution)
		}
		if config.Moves {
			printf(c, "deal %d: %s", solution.Episode, strings.Join(append([]string{verdictText(solution)}, solution.Moves...), " "))
		}
		return nil
	}
	total, err := eval.SolveAndSave(c.Context, config, outputs)
	bar.close()
	if err != nil {
		return err
	}
	if asJSON {
		notef(c, "%s", tables.Solvability(total))
	} else if deals.Len() > 1 {
		config.Deals = deals
		printSolvability(c, config, total)
	}
	return nil
}

func verdictText(solution *eval.Solution) string {
	text := fmt.Sprintf("%s (%d states)", solution.Verdict, solution.States)
	if len(solution.Moves) > 0 {
		text += ":"
	}
	return text
}

func printSolvability(c *cli.Context, config eval.SolveConfig, s *eval.Solvability) {
	spec := config.Game.Spec()
	moves := "every hand move"
	if config.ProgressOnly {
		moves = "progress actions only"
	}
	printf(c, "%s, %s, %s, %s states", spec.Name, tables.Starts(config.Deals.Starts(spec)), moves, compact(float64(s.States)))
	verdicts := table{{"VERDICT", "DEALS", "SHARE"}}
	verdicts.add(solver.Winnable, s.Winnable, tables.Share(s.Winnable, s.Deals()))
	verdicts.add(solver.Unwinnable, s.Unwinnable, tables.Share(s.Unwinnable, s.Deals()))
	verdicts.add(solver.Unknown, s.Unknown, tables.Share(s.Unknown, s.Deals()))
	verdicts.print(c)
	printf(c, "winnable share, unknowns counted both ways: %s (95%%), %s (99.9%%)", percentRange(s.CI95), percentRange(s.Interval(0.999)))
	if kept := s.Winnable - s.BeyondProgress; s.BeyondProgress > 0 {
		printf(c, "progress actions alone win %d of the winnable deals (%s)", kept, tables.Share(kept, s.Winnable))
	}
}
