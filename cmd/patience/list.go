package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env/games"
)

func gamesCommand() *cli.Command {
	return &cli.Command{
		Name: "games", Usage: "list the games and their options",
		Description: example("patience games"),
		Flags:       []cli.Flag{jsonFlag()},
		Action:      listGames,
	}
}

func listGames(c *cli.Context) error {
	type listed struct {
		games.Preset
		ID string `json:"id"`
	}
	var list []listed
	for _, preset := range games.Presets() {
		game, err := games.Parse(preset.Name)
		if err != nil {
			return err
		}
		list = append(list, listed{preset, game.Spec().ID})
	}
	if c.Bool("json") {
		return printJSON(c, map[string]any{"games": list})
	}
	for i, game := range list {
		printf(c, "%s: %s\n  %s\n", game.Name, game.About, game.ID)
		// Presets of one game follow one another, and share their options.
		if len(game.Options) == 0 || i+1 < len(list) && slices.EqualFunc(game.Options, list[i+1].Options, haveOneKey) {
			continue
		}
		rows := table{{"  OPTION", "VALUES", "MEANING"}}
		for _, option := range game.Options {
			rows.add("  "+option.Key, option.Values, option.About)
		}
		rows.print(c)
		printf(c, "")
	}
	printf(c, "Name a game as preset[:key=value,…], as in klondike-draw3:passes=3.")
	return nil
}

func haveOneKey(a, b games.Option) bool { return a.Key == b.Key }

func agentsCommand() *cli.Command {
	return &cli.Command{
		Name: "agents", Usage: "list the agents and their options",
		Description: example("patience agents"),
		Flags:       []cli.Flag{jsonFlag()},
		Action:      listAgents,
	}
}

func listAgents(c *cli.Context) error {
	if c.Bool("json") {
		return printJSON(c, map[string]any{"agents": catalog.Entries()})
	}
	var rows table
	for _, entry := range catalog.Entries() {
		rows.add(entry.Name, entry.About)
		for _, option := range entry.Options {
			if option.Key != "epsilon" && option.Key != "label" {
				rows.add(fmt.Sprintf("  %s=%s", option.Key, option.Default), "  "+option.About)
			}
		}
	}
	rows.print(c)
	printf(c, "\nName an agent as name[:key=value,…], as in heuristic:epsilon=0.1.")
	printf(c, "All take label=, for results to call them by. All but exec: take epsilon=, a share of random moves.")
	return nil
}
