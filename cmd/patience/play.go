package main

import (
	"encoding/json"
	"io"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/cmd/patience/internal/screen"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

var playCommand = &cli.Command{
	Name: "play", Usage: "play a game in the terminal, with an agent to give hints or take over",
	Description: "With no terminal, it reads words from standard input: hand moves, undo, hint, auto, legal, show, position and quit.\n\n" +
		example("patience play --game klondike --start 7", "echo draw hint auto | patience play --game metro --agent heuristic"),
	Flags: withDealFlags(env.Test, 1000,
		&cli.StringFlag{Name: "agent", Usage: agentUsage, DefaultText: "the first of search, policy, heuristic and random that plays the game"},
		switchFlag("json", "read the moves from standard input, and print only the game, as a line of a trace"),
		gameFlag, execTimeoutFlag, seedFlag, delayFlag),
	Action: steps(readGame, keepInputForMoves, readDeals, play),
}

func keepInputForMoves(c *call) error {
	if list := c.listFlag(); c.String(list) == "-" {
		return usage.Errorf("--%s: standard input is for the moves; give a file", list)
	}
	return nil
}

// onScreen reports whether a person is at a terminal that can be drawn on.
func onScreen() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb"
}

// readCoach returns the agent that a flag names, or else the first of the
// fallbacks, and then of the built-in agents, that plays the game.
func readCoach(c *call, game env.Game, flag string, fallbacks ...string) (coach match.Coach, err error) {
	coach = match.Coach{Game: game, Seed: c.Uint64("seed")}
	name := c.String(flag)
	if c.IsSet(flag) {
		coach.Player, err = c.roster.Parse(game, name)
	} else {
		for _, name = range append(fallbacks, "search", "policy", "heuristic", "random") {
			if coach.Player, err = catalog.Parse(game, name, nil); err == nil {
				break
			}
		}
	}
	if sampler, err := catalog.Sampler(game, name); err == nil {
		coach.Sampler = &sampler
	}
	return coach, err
}

func play(c *call) error {
	coach, err := readCoach(c, c.game, "agent")
	if err != nil {
		return err
	}
	player, err := screen.NewPlayer(c.ctx, coach, c.deals, c.Duration("delay"))
	switch {
	case err != nil:
	case c.Bool("json"):
		if err = player.Read(c.App.Reader, io.Discard); err == nil {
			return json.NewEncoder(c.App.Writer).Encode(player.Match.Playthrough("person", c.deals.Number(0)))
		}
	case onScreen():
		err = player.Show()
	default:
		err = player.Read(c.App.Reader, c.App.Writer)
	}
	if err == nil {
		c.printf("%s", player.Match.Outcome())
	}
	return err
}
