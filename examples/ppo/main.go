// This program trains a network of its own with Patience's PPO. It then compares
// it with the heuristic, exports its games, and verifies them.
//
//	patience-go run ./ppo -out runs/cardnet
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"

	"examples/cardnet"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/train"
)

func defaults() train.PPOConfig {
	config := train.DefaultPPO()
	config.Steps, config.Games, config.Minibatches, config.EvalEvery = 1_200_000, 256, 12, 200_000
	return config
}

func main() {
	config, options := defaults(), train.Options{Out: "runs/cardnet", Note: func(text string) { log.Print(text) }}
	train.AddFlags(flag.CommandLine, &config, &options)
	episodes := flag.Int("episodes", 2000, "test deals to compare on")
	flag.Parse()

	// After Ctrl-C the run is saved, and -resume continues it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if _, err := run(ctx, config, options, *episodes); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, config train.PPOConfig, options train.Options, episodes int) (*eval.Result, error) {
	game, err := games.Parse("klondike-draw3:observation=planes")
	if err != nil {
		return nil, err
	}
	model, err := cardnet.New(game)
	if err != nil {
		return nil, err
	}
	defer model.Close()
	config.Model = model
	if _, err := train.PPO(ctx, game, config, options); err != nil {
		return nil, err
	}
	mine, err := model.Player()
	if err != nil {
		return nil, err
	}
	if err := export(ctx, game, mine, filepath.Join(options.Out, "dataset")); err != nil {
		return nil, err
	}
	return compare(ctx, game, mine, episodes, filepath.Join(options.Out, "evaluation"))
}

func compare(ctx context.Context, game env.Game, mine agents.Player, episodes int, dir string) (*eval.Result, error) {
	heuristic, err := agents.Heuristic(game)
	if err != nil {
		return nil, err
	}
	config := eval.Config{Game: game, Players: []agents.Player{mine, heuristic}, Deals: env.Test.Deals(0, episodes)}
	result, err := eval.RunAndSave(ctx, config, eval.Outputs{Out: dir, Force: true})
	if err != nil {
		return nil, err
	}
	for _, score := range result.Agents {
		fmt.Printf("%s wins %.1f%% (%.1f%% to %.1f%%) of %d test deals\n", score.Agent, 100*score.WinRate, 100*score.CI95[0], 100*score.CI95[1], episodes)
	}
	return result, nil
}

func export(ctx context.Context, game env.Game, mine agents.Player, dir string) error {
	if _, err := datasets.Export(ctx, dir, datasets.Config{Game: game, Player: mine, Deals: env.Train.Deals(0, 200), Force: true}); err != nil {
		return err
	}
	dataset, err := datasets.Open(dir)
	if err != nil {
		return err
	}
	return dataset.Verify(ctx, game, datasets.VerifyOptions{Player: &mine})
}
