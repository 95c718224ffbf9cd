package main

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/cmd/patience/internal/screen"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

func playCommand() *cli.Command {
	return &cli.Command{
		Name: "play", Usage: "play a game in the terminal, with an agent to give hints or take over",
		Description: "With no terminal it reads hand moves from standard input, and also undo, hint, auto, legal, show, position and quit.\n\n" +
			example("patience play --game klondike-draw3 --start 7", "echo draw hint auto | patience play --game metro --agent heuristic"),
		Flags: append([]cli.Flag{
			gameFlag(),
			&cli.StringFlag{Name: "agent", Usage: agentUsage, DefaultText: "the first of search, policy, heuristic and random that plays the game"},
			execTimeoutFlag(), seedFlag(), delayFlag(),
			switchFlag("json", "read standard input, and print only the game as a line of a trace"),
		}, unshardedDealFlags(env.Test, 1000)...),
		Action: play,
	}
}

func delayFlag() cli.Flag {
	return durationFlag("delay", 400*time.Millisecond, time.Minute, "wait `TIME` between moves that make themselves")
}

// onScreen reports whether a person is at a terminal that can be drawn on.
func onScreen() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb"
}

// readCoach returns the agent that a flag names, or else the first of the
// fallbacks, and then of the built-in agents, that plays the game.
func readCoach(c *cli.Context, game env.Game, flag string, fallbacks ...string) (coach match.Coach, err error) {
	coach = match.Coach{Game: game, Seed: c.Uint64("seed")}
	name := c.String(flag)
	if c.IsSet(flag) {
		coach.Player, err = readPlayer(c, game, name)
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

func play(c *cli.Context) error {
	game, err := readGame(c)
	if err != nil {
		return err
	}
	if list := listFlag(c); c.String(list) == "-" {
		return usage.Errorf("--%s: standard input is for the moves; give a file", list)
	}
	byHand := screen.Play{Delay: c.Duration("delay")}
	if byHand.Deals, err = readAllDeals(c, game); err != nil {
		return err
	}
	if byHand.Coach, err = readCoach(c, game, "agent"); err != nil {
		return err
	}
	var played *match.Match
	switch {
	case c.Bool("json"):
		if played, err = byHand.Read(c.Context, c.App.Reader, io.Discard); err != nil {
			return err
		}
		return printPlaythrough(c, played, "person", byHand.Deals.Number(0))
	case onScreen():
		played, err = byHand.Show(c.Context)
	default:
		played, err = byHand.Read(c.Context, c.App.Reader, c.App.Writer)
	}
	if err != nil {
		return err
	}
	printf(c, "%s", played.Outcome())
	return nil
}

func printPlaythrough(c *cli.Context, m *match.Match, agent string, episode int64) error {
	return json.NewEncoder(c.App.Writer).Encode(m.Playthrough(agent, episode))
}
