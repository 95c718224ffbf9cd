package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Usage: "write an agent's games as a Parquet dataset",
		Description: example(
			"patience export --game klondike-draw3 --agent heuristic --episodes 10000 --out data/draw3",
			"patience export --game metro --agent random --episodes 1000000 --shard 0/4 --out data/metro"),
		Flags:  taskFlags(&cli.StringFlag{Name: "agent", Usage: agentUsage}, task.DefaultExport(), env.Train),
		Action: export,
	}
}

func export(c *cli.Context) error {
	bar := newProgressBar("games", 0)
	t, err := readTask(c, task.DefaultExport(), nil, bar)
	if err != nil {
		return err
	}
	if c.IsSet("agent") {
		t.Agents = []string{c.String("agent")}
	}
	written, err := t.Export(c.Context)
	bar.close()
	if err != nil {
		return err
	}
	return printDataset(c, "wrote", written.Dir, written.Header, written.Totals)
}

func printDataset(c *cli.Context, verb, dir string, header datasets.Header, totals datasets.Totals) error {
	if c.Bool("json") {
		return printJSON(c, task.Dataset{Dir: dir, Header: header, Totals: totals})
	}
	if c.IsSet("shard") {
		dir = fmt.Sprintf("shard %s of %s", c.String("shard"), dir)
	}
	printf(c, "%s %s", verb, dir)
	rows := table{{"GAME", "AGENT", "EPISODES", "WINS", "STEPS", "FILES", "SIZE"}}
	rows.add(header.GameName, header.Agent, totals.Episodes, totals.Wins, totals.Steps, totals.Files, compact(float64(totals.Bytes))+"B")
	rows.print(c)
	if totals.BadReplies > 0 {
		printf(c, "Bad replies: %d, of which %d were cut off at the token limit", totals.BadReplies, totals.CutOffReplies)
	}
	return nil
}
