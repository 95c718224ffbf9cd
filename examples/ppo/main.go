//go:build torch

// This program trains a network of its own with Patience's PPO, and compares it
// with the heuristic. It then serves as an agent of any command.
//
//	patience-go run ./ppo -out runs/movenet
//	patience eval --game klondike-draw3 --agent 'exec:patience-go run ./ppo -serve runs/movenet/policy.safetensors'
package main

import (
	"context"
	"flag"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/examples/movenet"
	"github.com/patience-rl/patience/examples/versus"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/autograd"
)

var (
	episodes = flag.Int("episodes", 2000, "test deals to compare on")
	search   = flag.Bool("search", false, "also compare the search that the network guides")
	served   = flag.String("serve", "", "train nothing, and play this policy file as an exec: agent")
)

func main() {
	config := train.DefaultPPO()
	config.Steps, config.LearningRate, config.EvalEvery, config.LogEvery = 400_000, 0.01, 200_000, 20_000
	train.Main(&config, "runs/movenet", func(ctx context.Context, options train.Options) error { return run(ctx, config, options) })
}

func run(ctx context.Context, config train.PPOConfig, options train.Options) error {
	game, err := games.Parse("klondike-draw3:observation=moves")
	if err != nil {
		return err
	}
	model, err := movenet.New(game)
	if err != nil {
		return err
	}
	defer model.Close()
	if *served != "" {
		return serve(game, model)
	}
	config.Model = model
	if _, err := train.PPO(ctx, game, config, options); err != nil {
		return err
	}
	return compare(ctx, game, model)
}

func serve(game env.Game, model *autograd.Model) error {
	if err := model.Load(*served); err != nil {
		return err
	}
	mine, err := model.Player()
	if err != nil {
		return err
	}
	return external.Serve(game, mine)
}

func compare(ctx context.Context, game env.Game, model *autograd.Model) error {
	mine, err := model.Policy()
	if err != nil {
		return err
	}
	players := []agents.Player{mine.Player(0)}
	if *search {
		planner, err := catalog.Search(game, mine, "")
		if err != nil {
			return err
		}
		players = append(players, planner)
	}
	return versus.Heuristic(ctx, game, *episodes, players)
}
