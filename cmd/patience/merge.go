package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
)

var mergeCommand = &cli.Command{
	Name: "merge", Usage: "join the shards of an evaluation, or of solve",
	ArgsUsage: "PATH…", UsageText: "the shards: folders from eval --out, or files from solve --out",
	Description: "Each PATH is a folder from eval --out, or a file from solve --out.\n\n" + example(
		"patience merge evals/shard-0 evals/shard-1 --out evals/whole",
		"patience merge solved-0.jsonl solved-1.jsonl --json"),
	Flags: []cli.Flag{
		outputFlag("out", "", "save the whole at `PATH`: a folder for an evaluation, a file for verdicts"),
		jsonFlag, forceFlag,
	},
	Action: steps(merge),
}

func merge(c *call) error {
	outputs := eval.Outputs{Out: c.String("out"), Force: c.Bool("force"), Note: c.warn}
	if info, err := os.Stat(c.Args().First()); err == nil && info.IsDir() {
		whole, err := eval.MergeFolders(c.ctx, c.Args().Slice(), outputs)
		if err != nil {
			return err
		}
		return printEvaluation(c, &whole.Report)
	}
	total, err := eval.MergeSolutions(c.ctx, c.Args().Slice(), outputs)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.printJSON(total)
	}
	c.printf("%d deals: %s", total.Deals(), tables.Solvability(total))
	return nil
}
