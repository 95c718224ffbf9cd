package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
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
		notef(c, "%s", solvabilityText(total))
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

func solvabilityText(s *eval.Solvability) string {
	text := fmt.Sprintf("%d winnable, %d unwinnable, %d unknown", s.Winnable, s.Unwinnable, s.Unknown)
	if s.Deals() == 1 {
		return text
	}
	return text + "; 95% interval of the winnable share: " + percentRange(s.CI95)
}

func printSolvability(c *cli.Context, config eval.SolveConfig, s *eval.Solvability) {
	source := cmp.Or(string(config.Deals.Split()), "listed")
	moves := "every hand move"
	if config.ProgressOnly {
		moves = "progress actions only"
	}
	printf(c, "%s, %d %s deals from number %d, %s, %s states", config.Game.Spec().Name, s.Deals(), source, config.Deals.Number(0), moves, compact(float64(s.States)))
	verdicts := table{{"VERDICT", "DEALS", "SHARE"}}
	verdicts.add(solver.Winnable, s.Winnable, share(s.Winnable, s.Deals()))
	verdicts.add(solver.Unwinnable, s.Unwinnable, share(s.Unwinnable, s.Deals()))
	verdicts.add(solver.Unknown, s.Unknown, share(s.Unknown, s.Deals()))
	verdicts.print(c)
	printf(c, "winnable share, unknowns counted both ways: %s (95%%), %s (99.9%%)", percentRange(s.CI95), percentRange(s.Interval(0.999)))
	if kept := s.Winnable - s.BeyondProgress; s.BeyondProgress > 0 {
		printf(c, "progress actions alone win %d of the winnable deals (%s)", kept, share(kept, s.Winnable))
	}
}

func share(part, whole int) string { return percent(float64(part) / float64(max(whole, 1))) }

// readSolveStates returns the solver's budget, or 0 without --solve.
func readSolveStates(c *cli.Context) (int64, error) {
	switch {
	case c.Bool("solve"):
		return int64(c.Int("max-states")), nil
	case c.IsSet("max-states"):
		return 0, usage.Errorf("--max-states is the solver's budget; give --solve too")
	}
	return 0, nil
}
