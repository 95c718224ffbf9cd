package main

import (
	"embed"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/usage"
)

//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print the script that completes commands in a shell", ArgsUsage: strings.Join(shells, "|"),
		Description: example("patience completion bash > patience.bash && source patience.bash", "patience completion fish | source"),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 || !slices.Contains(shells, c.Args().First()) {
				return usage.Errorf("completion got %.60q, want one of %s", strings.Join(c.Args().Slice(), " "), strings.Join(shells, ", "))
			}
			script, err := completionScripts.ReadFile("completion/" + c.Args().First())
			if err == nil {
				_, err = c.App.Writer.Write(script)
			}
			return err
		},
	}
}

// completeCommand serves those scripts. The library's own completion appends a
// flag to the half-typed line and runs it, which after "--" runs the command.
func completeCommand() *cli.Command {
	return &cli.Command{
		Name: "complete", Hidden: true, Usage: "print the words that could finish the last one", ArgsUsage: "-- WORD…",
		Description: example("patience complete -- eval --game klo"),
		Action: func(c *cli.Context) error {
			words := c.Args().Slice()
			if len(words) == 0 {
				return nil
			}
			before, partial := words[:len(words)-1], words[len(words)-1]
			for _, word := range offers(c.App, before, partial) {
				if strings.HasPrefix(word, partial) {
					printf(c, "%s", word)
				}
			}
			return nil
		},
	}
}

// offers returns what may follow some words, or nothing where a file's name may.
func offers(app *cli.App, before []string, partial string) (words []string) {
	command := &cli.Command{Subcommands: app.Commands, Flags: app.Flags}
	for len(before) > 0 && command.Command(before[0]) != nil {
		command, before = command.Command(before[0]), before[1:]
	}
	if len(before) > 0 {
		if flag, isFlag := strings.CutPrefix(before[len(before)-1], "--"); isFlag && takesValue(command, flag) {
			return flagValues(flag)
		}
	}
	switch {
	case strings.HasPrefix(partial, "-") || command.ArgsUsage == "" && len(command.Subcommands) == 0:
		for _, flag := range command.VisibleFlags() {
			words = append(words, "--"+flag.Names()[0])
		}
	case command.Name == "completion":
		return shells
	default:
		for _, sub := range command.VisibleCommands() {
			words = append(words, sub.Name)
		}
	}
	return words
}

func flagValues(flag string) (values []string) {
	switch flag {
	case "game":
		for _, preset := range games.Presets() {
			values = append(values, preset.Name)
		}
	case "agent":
		for _, entry := range catalog.Entries() {
			// The entries for policy files and programs are patterns, not names.
			if !strings.ContainsAny(entry.Name, ".:") {
				values = append(values, entry.Name)
			}
		}
	case "deal-order":
		return []string{env.OwnOrder, "rows", "reversed-stock"}
	case "split":
		return []string{string(env.Train), string(env.Validation), string(env.Test)}
	}
	return values
}
