package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name: "eval", Usage: "play agents on the same deals and compare them",
		Description: example("patience eval --game klondike-draw3 --agent heuristic --agent policy --episodes 10000"),
		Flags:       taskFlags(&cli.StringSliceFlag{Name: "agent", Usage: agentUsage}, task.DefaultEval(), env.Test),
		Action:      evaluate,
	}
}

// valueWord matches the word of an option's help that stands for its value.
var valueWord = regexp.MustCompile(`\b(FILE|DIR|SET|I/N|N)\b`)

// taskFlags has a flag for each of a task's options, given their defaults.
func taskFlags(agent cli.Flag, defaults any, split env.Split) []cli.Flag {
	flags := []cli.Flag{gameFlag(), agent, execTimeoutFlag(), seedFlag(), workersFlag(), jsonFlag()}
	for _, s := range settings.List(defaults) {
		if s.Default() == "false" {
			flags = append(flags, switchFlag(s.Name, s.Help))
		} else {
			flags = append(flags, &cli.StringFlag{Name: s.Name, Usage: valueWord.ReplaceAllString(s.Help, "`$1`"), DefaultText: s.Default()})
		}
	}
	return slices.Concat(flags, unshardedDealFlags(split, 1000))
}

// readTask reads taskFlags. The task shows its progress on bar.
func readTask(c *cli.Context, options any, agents []string, bar *progressBar) (t *task.Task, err error) {
	t = &task.Task{Seed: c.Uint64("seed"), Workers: c.Int("workers"), Agents: agents, Roster: roster(c), Options: map[string]string{}, Inputs: inputFiles(c)}
	t.Progress = func(finished, games int) {
		bar.total = games
		bar.add(finished - bar.done)
	}
	for _, s := range settings.List(options) {
		if c.IsSet(s.Name) {
			t.Options[s.Name] = c.String(s.Name)
		}
	}
	if t.Game, err = readGame(c); err != nil {
		return nil, err
	}
	t.Deals, err = readAllDeals(c, t.Game)
	return t, err
}

func evaluate(c *cli.Context) error {
	bar := newProgressBar("games", 0)
	t, err := readTask(c, task.DefaultEval(), c.StringSlice("agent"), bar)
	if err != nil {
		return err
	}
	result, err := t.Evaluate(c.Context)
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

func printEvaluation(c *cli.Context, report *eval.Report) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	printf(c, "%s", tables.Heading(report))
	all := tables.Evaluation(report, func(label string) string { return label })
	if slices.ContainsFunc(all, func(t tables.Table) bool { return t.Rows[0][0] == "A" && table(t.Rows).isTooWide() }) {
		numberAgents(all)
	}
	for _, t := range all {
		printf(c, "")
		if t.Title != "" {
			printf(c, "%s", t.Title)
		}
		table(t.Rows).print(c)
	}
	return nil
}

// numberAgents has the tables of pairs name their agents by numbers, which the first table explains.
func numberAgents(all []tables.Table) {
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
