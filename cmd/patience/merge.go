package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/internal/usage"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name: "merge", Usage: "join the shards of an evaluation, or of solve --json", ArgsUsage: "DIR... | FILE...",
		Description: example(
			"patience merge evals/shard-0 evals/shard-1 --out evals/whole",
			"patience merge solved-0.jsonl solved-1.jsonl --json"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "save the whole at `PATH`: a folder for an evaluation, a file for verdicts"},
			jsonFlag(), forceFlag(),
		},
		Action: merge,
	}
}

func merge(c *cli.Context) error {
	if !c.Args().Present() {
		return usage.Errorf("merge needs the shards: folders from eval --out, or files from solve --json")
	}
	if info, err := os.Stat(c.Args().First()); err == nil && info.IsDir() {
		return mergeEvaluations(c)
	}
	return mergeSolutions(c)
}

func mergeEvaluations(c *cli.Context) error {
	out := c.String("out")
	if out != "" {
		if err := refuseExisting(c, "out", filepath.Join(out, eval.SavedFile)); err != nil {
			return err
		}
	}
	var shards []*eval.Saved
	for _, dir := range c.Args().Slice() {
		shard, err := eval.Load(dir)
		if err != nil {
			return err
		}
		shards = append(shards, shard)
	}
	whole, err := eval.MergeSaved(shards)
	if err == nil {
		err = printEvaluation(c, &whole.Report)
	}
	if err != nil || out == "" {
		return err
	}
	return whole.Save(out)
}

func mergeSolutions(c *cli.Context) error {
	out, err := createFlagFile(c, "out")
	if err != nil {
		return err
	}
	defer out.discard()
	var total eval.SolutionCounter
	for _, path := range c.Args().Slice() {
		if err := countSolutions(&total, path, out); err != nil {
			return err
		}
		if c.Err() != nil {
			return c.Err()
		}
	}
	if total.Deals() == 0 {
		return usage.Errorf("%s holds no verdict; want the output of solve --json", c.Args().First())
	}
	if !c.Bool("json") {
		printf(c, "%d deals: %s", total.Deals(), solvabilityText(&total.Solvability))
	} else if err := printJSON(c, struct {
		eval.Solvability
		// This hides the budget, which the lines do not tell.
		MaxStates int `json:"max_states,omitempty"`
	}{Solvability: total.Solvability}); err != nil {
		return err
	}
	return out.commit()
}

func countSolutions(total *eval.SolutionCounter, path string, out *bufferedFile) error {
	file, err := os.Open(path)
	if err != nil {
		return usage.Errorf("%w", err)
	}
	defer func() { _ = file.Close() }()
	if out == nil {
		return total.Count(path, file)
	}
	err = total.Count(path, io.TeeReader(file, out))
	if full := out.Flush(); full != nil {
		return full
	}
	return err
}
