package main

import (
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/report"
	"github.com/patience-rl/patience/internal/usage"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write one HTML page on training runs, evaluations and datasets", ArgsUsage: "DIR…",
		Description: "Each DIR comes from train, eval --out or export, or holds such folders.\n\n" +
			example("patience eval --game metro --agent advice --agent heuristic --out results/metro", "patience report results --out report.html"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Value: "report.html", Usage: "write the page to `FILE`"},
			forceFlag(),
			&cli.BoolFlag{Name: "resume", Usage: "the same as --force, since a page is always written whole", DisableDefaultText: true},
		},
		Action: writeReport,
	}
}

func writeReport(c *cli.Context) error {
	if !c.Args().Present() {
		return usage.Errorf("report needs a folder from train, eval --out or export, as in patience report results")
	}
	if c.String("out") == "" {
		return usage.Errorf("--out is empty, want a file such as report.html")
	}
	sources, err := report.Find(c.Context, c.Args().Slice())
	if err != nil {
		return err
	}
	if c.Bool("resume") {
		if err := c.Set("force", "true"); err != nil {
			return err
		}
	}
	page, err := createFlagFile(c, "out")
	if err != nil {
		return err
	}
	defer page.discard()
	if err := report.Write(c.Context, page, sources, c.App.Version); err != nil {
		return err
	}
	if err := page.commit(); err != nil {
		return err
	}
	printf(c, "wrote %s from %s", c.String("out"), report.Describe(sources))
	return nil
}
