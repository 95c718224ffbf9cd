//go:build torch

// This program trains a value network of its own with Patience's TD, and compares it with the heuristic.
//
//	patience-go run ./td -game metro -out runs/cardnet
package main

import (
	"context"
	"flag"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/examples/versus"
	"github.com/patience-rl/patience/train"
)

var (
	name     = flag.String("game", "metro", "the game")
	episodes = flag.Int("episodes", 4000, "test deals to compare on")
	search   = flag.Bool("search", false, "also compare the quick search that the network leads")
)

func main() {
	// One set of settings serves all games. train.DefaultTD(game) has those that suit the built-in network.
	config := train.DefaultTD(nil)
	config.Steps, config.Minibatch, config.LearningRate, config.Lambda, config.RareWeight = 500_000, 256, 0.005, 0.7, 0.5
	train.Main(&config, "runs/cardnet", func(ctx context.Context, options train.Options) error { return run(ctx, config, options) })
}

func run(ctx context.Context, config train.TDConfig, options train.Options) error {
	game, err := games.Parse(*name)
	if err != nil {
		return err
	}
	model, err := newCardNet(game)
	if err != nil {
		return err
	}
	defer model.Close()
	config.ValueModel = model
	if _, err := train.TD(ctx, game, config, options); err != nil {
		return err
	}
	mine, err := model.Guide()
	if err != nil {
		return err
	}
	players := []agents.Player{mine.Player(200)}
	if *search {
		planner, err := catalog.ValueSearch(mine, "effort=quick")
		if err != nil {
			return err
		}
		players = append(players, planner)
	}
	return versus.Heuristic(ctx, game, *episodes, players)
}
