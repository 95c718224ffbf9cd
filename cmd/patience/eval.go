package main

import (
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

const maxAgents = 32

func evalCommand() *cli.Command {
	return &cli.Command{
		Name: "eval", Usage: "play agents on the same deals and compare them",
		Description: example("patience eval --game klondike-draw3 --agent heuristic --agent policy --episodes 10000"),
		Flags: append([]cli.Flag{
			gameFlag(),
			&cli.StringSliceFlag{Name: "agent", Usage: agentUsage},
			seedFlag(), workersFlag(), jsonFlag(),
			&cli.StringFlag{Name: "trace", Usage: "write every game's moves to `FILE`, one JSON line each"},
			&cli.StringFlag{Name: "differences", Usage: "write the deals that some agents won and others lost to `FILE`"},
			&cli.StringFlag{Name: "out", Usage: "save the results in `DIR`, for a report"},
			&cli.BoolFlag{Name: "solve", Usage: "also solve the deals, and find where each game was lost", DisableDefaultText: true},
			maxStatesFlag(), resumeFlag(), forceFlag(),
		}, dealFlags(env.Test, 1000)...),
		Action: evaluate,
	}
}

func readEvalConfig(c *cli.Context) (config eval.Config, err error) {
	config.Seed, config.Workers = c.Uint64("seed"), c.Int("workers")
	if config.Game, err = readGame(c); err != nil {
		return config, err
	}
	if config.SolveStates, err = readSolveStates(c); err != nil {
		return config, err
	}
	names := c.StringSlice("agent")
	if len(names) == 0 {
		names = []string{""}
	} else if len(names) > maxAgents {
		return config, usage.Errorf("--agent is given %d times, want at most %d", len(names), maxAgents)
	}
	for _, name := range names {
		player, err := readPlayer(c, config.Game, name)
		if err != nil {
			return config, err
		}
		config.Players = append(config.Players, player)
	}
	config.Deals, err = readDeals(c, config.Game)
	return config, err
}

func evaluate(c *cli.Context) error {
	config, err := readEvalConfig(c)
	if err != nil {
		return err
	}
	if finished, err := findSavedEvaluation(c, config); err != nil {
		return err
	} else if finished != nil {
		return printEvaluation(c, &finished.Report)
	}
	files, err := createEvalFiles(c, &config)
	defer files.discard()
	if err != nil {
		return err
	}
	bar := newProgressBar("games", (len(config.Players)+int(min(config.SolveStates, 1)))*config.Deals.Len())
	config.Progress = bar.add
	result, err := eval.Run(c.Context, config)
	bar.close()
	if err != nil {
		return err
	}
	if !c.Bool("json") {
		for i, elapsed := range result.Elapsed {
			notef(c, "%s took %v", result.Agents[i].Agent, elapsed.Round(time.Millisecond))
		}
	}
	// The figures are printed first, so that a full disk does not lose them.
	if err := printEvaluation(c, &result.Report); err != nil {
		return err
	}
	return files.finish(c, config, result)
}

func printEvaluation(c *cli.Context, report *eval.Report) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	source := "listed"
	if report.Split != "" {
		source = string(report.Split)
	}
	printf(c, "%s, %d %s deals from number %d, seed %d\n", report.Name, report.Episodes, source, report.Start, report.Seed)
	scores := table{{"AGENT", "WINS", "WIN RATE", "95% INTERVAL", "STEPS/GAME", "TRUNCATED"}}
	for _, s := range report.Agents {
		scores.add(s.Agent, s.Wins, percent(s.WinRate), percentRange(s.CI95), fmt.Sprintf("%.1f", float64(s.Steps)/float64(max(s.Episodes, 1))), s.Truncated)
	}
	scores.print(c)
	if len(report.Pairs) > 0 {
		pairs := table{{"A", "B", "ONLY A", "ONLY B", "A - B", "95% INTERVAL", "P", "P (HOLM)"}}
		for _, p := range report.Pairs {
			pairs.add(p.A, p.B, p.OnlyA, p.OnlyB, percent(p.Difference), percentRange(p.CI95), pValue(p.PValue), pValue(p.PHolm))
		}
		printf(c, "")
		pairs.print(c)
	}
	printReviews(c, report)
	return nil
}

func pValue(p float64) string {
	if p < 1e-300 {
		return "<1e-300"
	}
	return fmt.Sprintf("%.2g", p)
}
