package main

import (
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/progress"
)

var exportCommand = &cli.Command{
	Name: "export", Usage: "write an agent's games as a Parquet dataset",
	Description: example(
		"patience export --game klondike --agent heuristic --episodes 10000 --out data/klondike",
		"patience export --game metro --agent random --episodes 1000000 --shard 0/4 --out data/metro"),
	Flags:  taskFlags(textFlag("agent", "", agentUsage), task.DefaultExport(), env.Train),
	Action: steps(readGame, readDeals, export),
}

func export(c *call) error {
	t := newTask(c, task.DefaultExport())
	if c.IsSet("agent") {
		t.Agents = []string{c.String("agent")}
	}
	written, err := t.Export(c.ctx)
	if err != nil {
		return err
	}
	return printDataset(c, "wrote", written)
}

func printDataset(c *call, verb string, d *task.Dataset) error {
	if c.Bool("json") {
		return c.printJSON(d)
	}
	if c.IsSet("shard") {
		verb += " shard " + c.String("shard") + " of"
	}
	c.printf("%s %s", verb, d.Dir)
	header, totals := d.Header, d.Totals
	rows := tables.New("GAME", "AGENT", "EPISODES", "WINS", "STEPS", "FILES", "SIZE")
	rows.Add(header.GameName, header.Agent, totals.Episodes, totals.Wins, totals.Steps, totals.Files, progress.Compact(float64(totals.Bytes))+"B")
	c.printf("%s", rows)
	if totals.BadReplies > 0 {
		c.printf("Bad replies: %d, of which %d were cut off at the token limit", totals.BadReplies, totals.CutOffReplies)
	}
	return nil
}
