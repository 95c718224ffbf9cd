package main

import (
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/report"
	"github.com/patience-rl/patience/internal/output"
)

var reportCommand = &cli.Command{
	Name: "report", Usage: "write one HTML page on training runs, evaluations and datasets",
	ArgsUsage: "DIR…", UsageText: "a folder from train, eval --out or export",
	Description: "Each DIR comes from train, eval --out or export, or holds such folders.\n\n" +
		example("patience eval --game metro --agent advice --agent heuristic --out results/metro", "patience report results --out report.html"),
	Flags: []cli.Flag{
		outputFlag("out", "report.html", "write the page to `FILE`"),
		forceFlag,
		switchFlag("resume", "the same as --force, since a page is always written whole"),
	},
	Action: steps(writeReport),
}

func writeReport(c *call) error {
	sources, err := report.Find(c.ctx, c.Args().Slice())
	if err != nil {
		return err
	}
	if err := output.CheckApart(map[string][]string{"out": {c.String("out")}}, map[string][]string{"": report.Files(sources)}); err != nil {
		return err
	}
	page, err := output.CreateFor("out", c.String("out"), c.Bool("force") || c.Bool("resume"), c.warn)
	if err != nil {
		return err
	}
	defer page.Discard()
	if err := report.Write(c.ctx, page, sources, c.App.Version); err != nil {
		return err
	}
	if err := page.Commit(); err != nil {
		return err
	}
	c.printf("wrote %s from %s", c.String("out"), report.Describe(sources))
	return nil
}
