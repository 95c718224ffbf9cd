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
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/examples/movenet"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/autograd"
)

var (
	episodes = flag.Int("episodes", 2000, "test deals to compare on")
	search   = flag.Bool("search", false, "also compare the search that the network guides")
	served   = flag.String("serve", "", "train nothing, and play this policy file as an exec: agent")
)

func main() {
	config, options := train.DefaultPPO(), train.Options{Out: "runs/movenet"}
	config.Steps, config.LearningRate, config.EvalEvery, config.LogEvery = 400_000, 0.01, 200_000, 20_000
	train.AddFlags(flag.CommandLine, &config, &options)
	flag.Parse()

	// After Ctrl-C the run is saved, and -resume continues it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, config, options); err != nil {
		log.Fatal(err)
	}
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
	heuristic, err := agents.Heuristic(game)
	if err != nil {
		return err
	}
	mine, err := model.Policy()
	if err != nil {
		return err
	}
	players := []agents.Player{heuristic, mine.Player(0)}
	if *search {
		planner, err := catalog.Search(game, mine, "")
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
		fmt.Printf("%s wins %.1f%% (%.1f%% to %.1f%%) of %d test deals\n", score.Agent, 100*score.WinRate, 100*score.CI95[0], 100*score.CI95[1], *episodes)
	}
	return nil
}
