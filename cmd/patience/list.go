package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env/games"
)

var gamesCommand = &cli.Command{
	Name: "games", Usage: "list the games and their options",
	Description: example("patience games"),
	Flags:       []cli.Flag{jsonFlag},
	Action:      steps(listGames),
}

func listGames(c *call) error {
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
		return c.printJSON(map[string]any{"games": list})
	}
	for i, game := range list {
		c.printf("%s: %s\n  %s\n", game.Name, game.About, game.ID)
		// Presets of one game follow one another, and share their options.
		if len(game.Options) == 0 || i+1 < len(list) && slices.EqualFunc(game.Options, list[i+1].Options, haveOneKey) {
			continue
		}
		rows := tables.New("  OPTION", "VALUES", "MEANING")
		for _, option := range game.Options {
			rows.Add("  "+option.Key, option.Values, option.About)
		}
		c.printf("%s\n", rows)
	}
	c.printf("Name a game as preset[:key=value,…], as in klondike:passes=3.")
	return nil
}

func haveOneKey(a, b games.Option) bool { return a.Key == b.Key }

var agentsCommand = &cli.Command{
	Name: "agents", Usage: "list the agents and their options",
	Description: example("patience agents"),
	Flags:       []cli.Flag{jsonFlag},
	Action:      steps(listAgents),
}

func listAgents(c *call) error {
	if c.Bool("json") {
		return c.printJSON(map[string]any{"agents": catalog.Entries()})
	}
	rows := new(tables.Table)
	for _, entry := range catalog.Entries() {
		rows.Add(entry.Name, entry.About)
		for _, option := range entry.Options {
			if option.Key != "epsilon" && option.Key != "label" {
				rows.Add(fmt.Sprintf("  %s=%s", option.Key, option.Default), "  "+option.About)
			}
		}
	}
	c.printf("%s", rows)
	c.printf("\nName an agent as name[:key=value,…], as in heuristic:epsilon=0.1.")
	c.printf("Every agent takes label=, which is its name in results.\nAll but exec: take epsilon=, which is the share of moves to make at random.")
	return nil
}
