package main

import (
	"cmp"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/output"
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
			execTimeoutFlag(), seedFlag(), workersFlag(), jsonFlag(),
			outputFlag("trace", "write every game's moves to `FILE`, one JSON line each"),
			outputFlag("differences", "write the deals that some agents won and others lost to `FILE`"),
			outputFlag("out", "save the results in `DIR`, for a report"),
			intFlag("repeats", 1, 1, limits.Repeats, "play each deal `N` times, for agents that play by chance"),
			switchFlag("agreement", "also ask each agent about the positions of the others' games"),
			switchFlag("luck", "also give each difference with the luck of the turned cards taken out"),
			switchFlag("solve", "also solve the deals, and find where each game was lost"),
			maxStatesFlag(solver.DefaultMaxStates), resumeFlag(), forceFlag(),
		}, dealFlags(env.Test, 1000)...),
		Action: evaluate,
	}
}

func readEvalConfig(c *cli.Context) (config eval.Config, err error) {
	config.Seed, config.Workers = c.Uint64("seed"), c.Int("workers")
	config.Repeats, config.Agreement, config.Luck = c.Int("repeats"), c.Bool("agreement"), c.Bool("luck")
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
	if config.Shard, config.Shards, err = readShard(c); err != nil {
		return config, err
	}
	config.Deals, err = readAllDeals(c, config.Game)
	return config, err
}

func evaluate(c *cli.Context) error {
	config, err := readEvalConfig(c)
	if err != nil {
		return err
	}
	outputs := eval.Outputs{
		Out: c.String("out"), Trace: c.String("trace"), Differences: c.String("differences"),
		Resume: c.Bool("resume"), Force: c.Bool("force"), Note: notes(c, "note"),
	}
	if err := output.CheckApart(outputs.Paths(), inputFiles(c, c.StringSlice("agent")...)); err != nil {
		return err
	}
	passes := len(config.Players)*config.Repeats + int(min(config.SolveStates, 1))
	bar := newProgressBar("games", passes*config.Deals.Shard(config.Shard, config.Shards).Len())
	config.Progress = bar.add
	result, err := eval.RunAndSave(c.Context, config, outputs)
	bar.close()
	if result == nil {
		return err
	}
	if !c.Bool("json") {
		for i, elapsed := range result.Elapsed {
			notef(c, "%s took %v", result.Agents[i].Agent, elapsed.Round(time.Millisecond))
		}
	}
	// The figures are printed even if a full disk has lost the files.
	return cmp.Or(err, printEvaluation(c, &result.Report))
}
