//go:build torch

// This program trains a value network of its own with Patience's TD, and compares it with the heuristic.
//
//	patience-go run ./td -game metro -out runs/cardnet
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/train"
)

var (
	name     = flag.String("game", "metro", "the game")
	episodes = flag.Int("episodes", 4000, "test deals to compare on")
	search   = flag.Bool("search", false, "also compare the quick search that the network leads")
)

func main() {
	// One set of settings serves all games. train.DefaultTD(game) has those that suit the built-in network.
	config, options := train.DefaultTD(nil), train.Options{Out: "runs/cardnet"}
	config.Steps, config.Minibatch, config.LearningRate, config.Lambda, config.RareWeight = 500_000, 256, 0.005, 0.7, 0.5
	train.AddFlags(flag.CommandLine, &config, &options)
	flag.Parse()

	// After Ctrl-C the run is saved, and -resume continues it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, config, options); err != nil {
		log.Fatal(err)
	}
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
	heuristic, err := agents.Heuristic(game)
	if err != nil {
		return err
	}
	mine, err := model.Guide()
	if err != nil {
		return err
	}
	players := []agents.Player{heuristic, mine.Player(200)}
	if *search {
		planner, err := catalog.ValueSearch(mine, "effort=quick")
		if err != nil {
			return err
		}
		players = append(players, planner)
	}
	played := 0
	progress := func(games int) {
		played += games
		fmt.Fprintf(os.Stderr, "played %d of %d games\r", played, len(players)**episodes)
	}
	result, err := eval.Run(ctx, eval.Config{Game: game, Players: players, Deals: env.Test.Deals(0, *episodes), Progress: progress})
	if err != nil {
		return err
	}
	for _, score := range result.Agents {
		fmt.Printf("%s wins %.2f%% (%.2f%% to %.2f%%) of %d test deals\n", score.Agent, 100*score.WinRate, 100*score.CI95[0], 100*score.CI95[1], *episodes)
	}
	return nil
}
