//go:build torch

// This program has an algorithm of its own, a masked advantage actor-critic.
// Patience keeps its run folder, metrics, validation and checkpoints.
//
//	patience-go run ./a2c -out runs/a2c
package main

import (
	"context"
	"fmt"

	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/examples/movenet"
	"github.com/patience-rl/patience/train"
)

// settings adds to Patience's. A field with a help tag gets a flag, and goes into the run's record.
type settings struct {
	train.Config
	Games   int     `json:"games" range:"1 1024" help:"games played for each update"`
	Lambda  float64 `json:"lambda" range:"0 1" help:"how much a target trusts later rewards, and not the next value"`
	Entropy float64 `json:"entropy" range:"0 1" help:"weight of the entropy bonus"`
}

func defaults() settings {
	s := settings{Config: train.DefaultConfig(), Games: 12, Lambda: 0.9, Entropy: 0.02}
	s.Steps, s.EvalEvery, s.LogEvery = 120_000, 40_000, 10_000
	return s
}

func main() {
	config := defaults()
	train.Main(&config, "runs/a2c", func(ctx context.Context, options train.Options) error {
		status, err := run(ctx, config, options)
		if err == nil {
			fmt.Printf("after %d steps it wins %.1f%% of %d validation deals\n", status.Steps, 100*status.Last.WinRate, status.Last.Episodes)
		}
		return err
	})
}

func run(ctx context.Context, config settings, options train.Options) (train.Status, error) {
	game, err := games.Parse("klondike-draw3:observation=moves")
	if err != nil {
		return train.Status{}, err
	}
	model, err := movenet.New(game)
	if err != nil {
		return train.Status{}, err
	}
	defer model.Close()
	learner := &a2c{settings: &config, game: game, model: model}
	return train.Train(ctx, game, train.Algorithm{Name: "a2c", Settings: &config, Model: model, Batch: learner.batch}, options)
}
