// Package versus prints how the examples' players compare with the heuristic.
package versus

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
)

// Heuristic plays that agent and some others on so many test deals, and prints their win rates.
func Heuristic(ctx context.Context, game env.Game, deals int, others []agents.Player) error {
	heuristic, err := agents.Heuristic(game)
	if err != nil {
		return err
	}
	players := append([]agents.Player{heuristic}, others...)
	played, shownAt := 0, time.Now()
	progress := func(games int) {
		played += games
		if time.Since(shownAt) > time.Second {
			fmt.Fprintf(os.Stderr, "played %d of %d games\r", played, len(players)*deals)
			shownAt = time.Now()
		}
	}
	result, err := eval.Run(ctx, eval.Config{Game: game, Players: players, Deals: env.Test.Deals(0, deals), Progress: progress})
	if err != nil {
		return err
	}
	for _, score := range result.Agents {
		fmt.Printf("%s wins %.2f%% (%.2f%% to %.2f%%) of %d test deals\n", score.Agent, 100*score.WinRate, 100*score.CI95[0], 100*score.CI95[1], deals)
	}
	return nil
}
