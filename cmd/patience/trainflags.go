package main

import (
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/runs"
)

// trainFlags has a flag for each of an algorithm's settings, given their defaults.
func trainFlags(defaults train.Settings) []cli.Flag {
	flags := []cli.Flag{
		outputFlag("out", "keep the run's policies, checkpoint and metrics in `DIR`"),
		&cli.StringFlag{Name: "config", Usage: "repeat the run in `DIR`, changing only the settings that are given"},
		resumeFlag(), forceFlag(), workersFlag(), jsonFlag(),
	}
	for _, s := range train.Offered(defaults) {
		if s.Name == "data" {
			flags = append(flags, &cli.StringSliceFlag{Name: s.Name, Usage: s.Help + "; give it again to mix several"})
		} else {
			flags = append(flags, &cli.StringFlag{Name: s.Name, Usage: s.Help, DefaultText: s.Default()})
		}
	}
	return flags
}

func trainOptions(c *cli.Context) train.Options {
	return train.Options{Out: c.String("out"), Resume: c.Bool("resume"), Force: c.Bool("force"), Workers: c.Int("workers"), Bar: true, Note: notes(c, "note")}
}

// readSettings changes config to the settings of the run that is repeated or
// resumed, whose record it returns, and then to those of the flags.
func readSettings(c *cli.Context, algorithm string, config train.Settings) (*runs.Record, error) {
	call := train.Call{Algorithm: algorithm, Repeat: c.String("config"), Given: map[string]string{}}
	for _, name := range c.LocalFlagNames() {
		call.Given[name] = c.String(name)
	}
	return call.Apply(config, trainOptions(c))
}
