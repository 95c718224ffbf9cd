package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
)

var evalCommand = &cli.Command{
	Name: "eval", Usage: "play agents on the same deals and compare them",
	Description: example("patience eval --game klondike --agent heuristic --agent policy --episodes 10000"),
	Flags:       taskFlags(&cli.StringSliceFlag{Name: "agent", Usage: agentUsage + "; give it once for each"}, task.DefaultEval(), env.Test),
	Action:      steps(readGame, readDeals, evaluate),
}

// taskFlags has a flag for each of a task's options, given their defaults.
func taskFlags(agent cli.Flag, defaults any, split env.Split) []cli.Flag {
	shared := withDealFlags(split, 1000, gameFlag, agent, execTimeoutFlag, seedFlag, workersFlag, jsonFlag)
	return append(shared, settingFlags(settings.List(defaults))...)
}

// newTask reads taskFlags.
func newTask(c *call, defaults any, agents ...string) *task.Task {
	return &task.Task{
		Game: c.game, Deals: c.deals, Seed: c.Uint64("seed"), Workers: c.Int("workers"), Agents: agents, Roster: &c.roster,
		Options: c.given(settings.List(defaults)), Inputs: c.inputFiles(), Progress: c.progress("games"),
	}
}

func evaluate(c *call) error {
	result, err := newTask(c, task.DefaultEval(), c.StringSlice("agent")...).Evaluate(c.ctx)
	c.bar.Close()
	if result == nil {
		return err
	}
	if !c.Bool("json") {
		for i, elapsed := range result.Elapsed {
			c.remarkf("%s took %v", result.Agents[i].Agent, elapsed.Round(time.Millisecond))
		}
	}
	// The figures are printed even if a full disk has lost the files.
	return cmp.Or(err, printEvaluation(c, &result.Report))
}

func printEvaluation(c *call, report *eval.Report) error {
	if c.Bool("json") {
		return c.printJSON(report)
	}
	c.printf("%s", tables.Heading(report))
	all := tables.Evaluation(report, func(label string) string { return label })
	if slices.ContainsFunc(all, func(t *tables.Table) bool { return t.Rows[0][0] == "A" && t.IsTooWide() }) {
		numberAgents(all)
	}
	c.printTables(all...)
	return nil
}

// numberAgents has the tables of pairs name their agents by numbers, which the first table explains.
func numberAgents(all []*tables.Table) {
	numbers := map[string]string{}
	for i, row := range all[0].Rows[1:] {
		numbers[row[0]] = fmt.Sprint("#", i+1)
		row[0] = numbers[row[0]] + " " + row[0]
	}
	for _, t := range all {
		for _, row := range t.Rows[1:] {
			if t.Rows[0][0] == "A" {
				row[0], row[1] = numbers[row[0]], numbers[row[1]]
			}
		}
	}
}
