package main

import (
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/runs"
)

func trainCommand() *cli.Command {
	ppo, td, bc := train.DefaultPPO(), train.DefaultTD(nil), train.DefaultBC()
	return &cli.Command{
		Name: "train", Usage: "train a policy, by PPO, by TD or from a dataset",
		Description: example("patience train td --game klondike --time 1m --out runs/value"),
		Subcommands: []*cli.Command{{
			Name: "ppo", Usage: "learn by playing, with proximal policy optimisation",
			Description: example(
				"patience train ppo --game klondike-draw3 --steps 20M --out runs/draw3",
				"patience train ppo --out runs/draw3 --resume",
				"patience train ppo --config runs/draw3 --seed 2 --out runs/draw3-again"),
			Flags:  append([]cli.Flag{gameFlag()}, trainFlags(&ppo)...),
			Action: trainPPO,
		}, {
			Name: "td", Usage: "learn the values of afterstates, by temporal differences",
			Description: example("patience train td --game klondike --time 1m --out runs/value"),
			Flags:       append([]cli.Flag{gameFlag()}, trainFlags(&td)...),
			Action:      trainTD,
		}, {
			Name: "bc", Usage: "learn from a dataset's actions or action values, by behaviour cloning",
			Description: example("patience train bc --data data/search --out runs/cloned"),
			Flags:       trainFlags(&bc),
			Action:      trainBC,
		}},
	}
}

func trainPPO(c *cli.Context) error {
	config := train.DefaultPPO()
	game, err := readGameAndSettings(c, "ppo", &config)
	if err != nil {
		return err
	}
	return runTraining(c, func(options train.Options) (train.Status, error) {
		return train.PPO(c.Context, game, config, options)
	})
}

func trainTD(c *cli.Context) error {
	// The defaults depend on the game, which may be that of an earlier run.
	game, err := readGameAndSettings(c, "td", new(train.DefaultTD(nil)))
	if err != nil {
		return err
	}
	config := train.DefaultTD(game)
	if _, err := readSettings(c, "td", &config); err != nil {
		return err
	}
	return runTraining(c, func(options train.Options) (train.Status, error) {
		return train.TD(c.Context, game, config, options)
	})
}

// readGameAndSettings returns the game that is named, or else that of the run which is repeated or resumed.
func readGameAndSettings(c *cli.Context, algorithm string, config train.Settings) (env.Game, error) {
	record, err := readSettings(c, algorithm, config)
	if err != nil {
		return nil, err
	}
	if record != nil && !c.IsSet("game") {
		return games.FromID(record.Game)
	}
	return readGame(c)
}

func trainBC(c *cli.Context) error {
	config := train.DefaultBC()
	if _, err := readSettings(c, "bc", &config); err != nil {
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
	return runTraining(c, func(options train.Options) (train.Status, error) {
		return train.BC(c.Context, game, config, options)
	})
}

// runTraining shows a run's progress, and then its result.
func runTraining(c *cli.Context, run func(train.Options) (train.Status, error)) error {
	status, err := run(trainOptions(c))
	if err != nil {
		return err
	}
	return printTraining(c, status)
}

func printTraining(c *cli.Context, status train.Status) error {
	out := c.String("out")
	record, err := runs.ReadRecord(out)
	if err != nil {
		return err
	}
	last, best := filepath.Join(out, runs.PolicyFile), filepath.Join(out, runs.BestFile)
	if c.Bool("json") {
		return printJSON(c, struct {
			runs.Record
			train.Status
			Policy     string `json:"policy"`
			BestPolicy string `json:"best_policy"`
		}{record, status, last, best})
	}
	printf(c, "%s on %s: %d steps in %.1f s, validated on %d deals", record.Algorithm, record.GameName, status.Steps, status.Seconds, status.Last.Episodes)
	rows := table{{"POLICY", "STEPS", "WIN RATE", "95% INTERVAL"}}
	rows.add(last, status.Last.Step, percent(status.Last.WinRate), percentRange(status.Last.CI95))
	rows.add(best, status.Best.Step, percent(status.Best.WinRate), percentRange(status.Best.CI95))
	rows.print(c)
	if scale := eval.ScaleOfID(record.Game); scale.Cards {
		scores := tables.Scores(scale, "POLICY")
		scores.AddScore(last, scale.Placed(status.Last.MeanCards, status.Last.CardsCI95))
		scores.AddScore(best, scale.Placed(status.Best.MeanCards, status.Best.CardsCI95))
		printTables(c, scores.Rows)
	}
	if status.Done < 1 {
		notef(c, "note: --time ran out before --steps; --resume continues")
	}
	return nil
}
