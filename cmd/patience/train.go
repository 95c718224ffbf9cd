package main

import (
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/runs"
)

var trainCommand = &cli.Command{
	Name: "train", Usage: "train an agent by PPO, by TD, or from a dataset",
	Description: example("patience train td --game klondike --time 1m --out runs/value"),
	Subcommands: []*cli.Command{{
		Name: "ppo", Usage: "learn a policy by playing, with proximal policy optimisation",
		Description: example(
			"patience train ppo --game metro --steps 20M --out runs/metro",
			"patience train ppo --out runs/metro --resume",
			"patience train ppo --config runs/metro --seed 2 --out runs/metro-again"),
		Flags:  append(trainFlags(new(train.DefaultPPO())), gameFlag),
		Action: steps(trainPPO),
	}, {
		Name: "td", Usage: "learn the values of afterstates, by temporal differences",
		Description: example("patience train td --game klondike --time 1m --out runs/value"),
		Flags:       append(trainFlags(new(train.DefaultTD(nil))), gameFlag),
		Action:      steps(trainTD),
	}, {
		Name: "bc", Usage: "learn from a dataset's actions or action values, by behaviour cloning",
		Description: example("patience train bc --data data/search --out runs/cloned"),
		Flags:       trainFlags(new(train.DefaultBC())),
		Action:      steps(trainBC),
	}},
}

// trainFlags has a flag for each of an algorithm's settings, given their defaults.
func trainFlags(defaults train.Settings) []cli.Flag {
	return append(settingFlags(train.Offered(defaults)),
		outputFlag("out", "", "keep the run's policies, checkpoint and metrics in `DIR`"),
		textFlag("config", "", "repeat the run in `DIR`, changing only the settings that are given"),
		resumeFlag, forceFlag, workersFlag, jsonFlag)
}

func trainOptions(c *call) train.Options {
	return train.Options{Out: c.String("out"), Resume: c.Bool("resume"), Force: c.Bool("force"), Workers: c.Int("workers"), Bar: true, Note: c.note}
}

// readSettings changes config to the settings of the run that is repeated or
// resumed, whose record it returns, and then to those of the flags.
func readSettings(c *call, config train.Settings) (*runs.Record, error) {
	asked := train.Call{Algorithm: c.Command.Name, Repeat: c.String("config"), Given: c.given(settings.List(config))}
	return asked.Apply(config, trainOptions(c))
}

// readGameAndSettings takes the game that is named, or else that of the run which is repeated or resumed.
func readGameAndSettings(c *call, config train.Settings) error {
	record, err := readSettings(c, config)
	if err != nil {
		return err
	}
	if record == nil || c.IsSet("game") {
		return readGame(c)
	}
	c.game, err = games.FromID(record.Game)
	return err
}

func trainPPO(c *call) error {
	config := train.DefaultPPO()
	if err := readGameAndSettings(c, &config); err != nil {
		return err
	}
	return c.printTraining(train.PPO(c.ctx, c.game, config, trainOptions(c)))
}

func trainTD(c *call) error {
	// The defaults depend on the game, which may be that of an earlier run.
	if err := readGameAndSettings(c, new(train.DefaultTD(nil))); err != nil {
		return err
	}
	config := train.DefaultTD(c.game)
	if _, err := readSettings(c, &config); err != nil {
		return err
	}
	return c.printTraining(train.TD(c.ctx, c.game, config, trainOptions(c)))
}

func trainBC(c *call) error {
	config := train.DefaultBC()
	if _, err := readSettings(c, &config); err != nil {
		return err
	}
	if folders := c.StringSlice("data"); len(folders) > 0 {
		config.Data, config.MoreData = folders[0], folders[1:]
	}
	if config.Data == "" {
		return usage.Errorf("--data is needed: the folder of a dataset that patience export wrote")
	}
	if c.IsSet("epochs") && !c.IsSet("steps") {
		config.Steps = 0 // a repeated run's steps came from its own epochs
	}
	data, err := datasets.Open(config.Data)
	if err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	game, err := games.FromID(data.Game)
	if err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	return c.printTraining(train.BC(c.ctx, game, config, trainOptions(c)))
}

// printTraining takes what a learner returns.
func (c *call) printTraining(status train.Status, err error) error {
	if err != nil {
		return err
	}
	out := c.String("out")
	record, err := runs.ReadRecord(out)
	if err != nil {
		return err
	}
	last, best := filepath.Join(out, runs.PolicyFile), filepath.Join(out, runs.BestFile)
	if c.Bool("json") {
		return c.printJSON(struct {
			runs.Record
			train.Status
			Policy     string `json:"policy"`
			BestPolicy string `json:"best_policy"`
		}{record, status, last, best})
	}
	c.printf("%s on %s: %d steps in %.1f s, validated on %d deals", record.Algorithm, record.GameName, status.Steps, status.Seconds, status.Last.Episodes)
	rows := tables.New("POLICY", "STEPS", "WIN RATE", "95% INTERVAL")
	rows.Add(last, status.Last.Step, tables.Percent(status.Last.WinRate), tables.Percent.Range(status.Last.CI95))
	rows.Add(best, status.Best.Step, tables.Percent(status.Best.WinRate), tables.Percent.Range(status.Best.CI95))
	c.printf("%s", rows)
	if scale := eval.ScaleOfID(record.Game); scale.Cards {
		scores := tables.Scores(scale, "POLICY")
		scores.AddScore(last, scale.Placed(status.Last.MeanCards, status.Last.CardsCI95))
		scores.AddScore(best, scale.Placed(status.Best.MeanCards, status.Best.CardsCI95))
		c.printTables(scores)
	}
	if status.Done < 1 {
		c.note("--time ran out before --steps; --resume continues")
	}
	return nil
}
