package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/internal/usage"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Usage: "join the shards of an evaluation, or of solve", ArgsUsage: "DIR... | FILE...",
		Description: example(
			"patience merge evals/shard-0 evals/shard-1 --out evals/whole",
			"patience merge solved-0.jsonl solved-1.jsonl --json"),
		Flags: []cli.Flag{
			outputFlag("out", "save the whole at `PATH`: a folder for an evaluation, a file for verdicts"),
			jsonFlag(), forceFlag(),
		},
		Action: merge,
	}
}

func merge(c *cli.Context) error {
	if !c.Args().Present() {
		return usage.Errorf("merge needs the shards: folders from eval --out, or files from solve --out")
	}
	if info, err := os.Stat(c.Args().First()); err == nil && info.IsDir() {
		return mergeEvaluations(c)
	}
	return mergeSolutions(c)
}

func mergeEvaluations(c *cli.Context) error {
	whole, err := eval.MergeFolders(c.Context, c.Args().Slice(), mergeOutputs(c))
	if err != nil {
		return err
	}
	return printEvaluation(c, &whole.Report)
}

func mergeOutputs(c *cli.Context) eval.Outputs {
	return eval.Outputs{Out: c.String("out"), Force: c.Bool("force"), Note: notes(c, "warning")}
}

func mergeSolutions(c *cli.Context) error {
	total, err := eval.MergeSolutions(c.Context, c.Args().Slice(), mergeOutputs(c))
	if err != nil {
		return err
	}
	if !c.Bool("json") {
		printf(c, "%d deals: %s", total.Deals(), tables.Solvability(total))
		return nil
	}
	return printJSON(c, total)
}
