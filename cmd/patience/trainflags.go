package main

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/runs"
)

// trainFlags has a flag for each of an algorithm's settings, given their defaults.
func trainFlags(defaults any) []cli.Flag {
	flags := []cli.Flag{
		outputFlag("out", "keep the run's policies, checkpoint and metrics in `DIR`"),
		&cli.StringFlag{Name: "config", Usage: "repeat the run in `DIR`, changing only the settings that are given"},
		resumeFlag(), forceFlag(), workersFlag(), jsonFlag(),
	}
	for _, s := range settings.List(defaults) {
		if s.Name == "data" {
			flags = append(flags, &cli.StringSliceFlag{Name: s.Name, Usage: s.Help + "; give it again to mix several"})
		} else {
			flags = append(flags, &cli.StringFlag{Name: s.Name, Usage: s.Help, DefaultText: s.String()})
		}
	}
	return flags
}

// readSettings changes config to the settings of the run that is repeated or
// resumed, whose record it returns, and then to those of the flags.
func readSettings(c *cli.Context, algorithm string, config train.Settings) (record *runs.Record, _ error) {
	dir := c.String("config")
	if filepath.Base(dir) == runs.RecordFile {
		dir = filepath.Dir(dir)
	}
	if dir == "" && c.Bool("resume") && runs.Is(c.String("out")) {
		dir = c.String("out")
	}
	if dir != "" {
		stored, err := train.ReadSettings(dir, algorithm, config, c.LocalFlagNames()...)
		if err != nil {
			return nil, err
		}
		record = &stored
	}
	for _, s := range settings.List(config) {
		if !c.IsSet(s.Name) || s.Name == "data" {
			continue
		}
		if err := s.Set(c.String(s.Name)); err != nil {
			return nil, err
		}
		if value := s.String(); s.Name == "steps" && value == "0" && !c.IsSet("time") || s.Name == "time" && value == "0s" && !c.IsSet("steps") {
			return nil, usage.Errorf("--%s is 0, want more, as in --steps 20M or --time 2m", s.Name)
		}
	}
	return record, nil
}
