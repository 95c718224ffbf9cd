package main

import (
	"embed"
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

var completionCommand = &cli.Command{
	Name: "completion", Usage: "print the script that completes commands in a shell",
	ArgsUsage: strings.Join(shells, "|"), UsageText: "one of " + strings.Join(shells, ", "),
	Description: example("patience completion bash > patience.bash && source patience.bash", "patience completion fish | source"),
	Action: func(c *cli.Context) error {
		script, err := completionScripts.ReadFile("completion/" + c.Args().First())
		if err != nil {
			return usage.Errorf("completion got %.60q, want %s", c.Args().First(), c.Command.UsageText)
		}
		_, err = c.App.Writer.Write(script)
		return err
	},
}

// completeCommand serves those scripts. The library's own completion appends a
// flag to the half-typed line and runs it, which after "--" runs the command.
var completeCommand = &cli.Command{
	Name: "complete", Hidden: true, Usage: "print the words that could finish the last one",
	ArgsUsage: "-- WORD…", UsageText: "the words of a command line",
	Description: example("patience complete -- eval --game klo"),
	Action:      steps(complete),
}

func complete(c *call) error {
	words := c.Args().Slice()
	before, partial := words[:len(words)-1], words[len(words)-1]
	for _, word := range offers(c.App, before, partial) {
		if strings.HasPrefix(word, partial) {
			c.printf("%s", word)
		}
	}
	return nil
}

// offers returns what may follow some words, or nothing where a file's name may.
func offers(app *cli.App, before []string, partial string) (words []string) {
	command, rest := findCommand(app.Commands, before)
	if len(before) == 0 {
		command.Flags = app.Flags
	}
	switch last := len(rest) - 1; {
	case last >= 0 && takesValue(command, flagName(rest[last])):
		return flagValues(flagName(rest[last]))
	case strings.HasPrefix(partial, "-") || command.ArgsUsage == "" && len(command.Subcommands) == 0:
		for _, flag := range command.VisibleFlags() {
			words = append(words, "--"+flag.Names()[0])
		}
		return words
	case command == completionCommand:
		return shells
	}
	return commandNames(command)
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
