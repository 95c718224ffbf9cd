package main

import (
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/internal/version"
)

func newApp() *cli.App {
	cli.HelpPrinter = printHelp
	roster := new(catalog.Roster)
	app := &cli.App{
		Name:        "patience",
		Version:     version.String(),
		Usage:       "a reinforcement-learning environment for Klondike and Metro Solo",
		Description: example("patience eval --game klondike-draw3 --agent random --agent heuristic"),
		Commands:    commands(),
		// Agents' options hold commas.
		DisableSliceFlagSeparator: true,
		OnUsageError:              wrongCall,
		Metadata:                  map[string]any{rosterKey: roster},
		After: func(*cli.Context) error {
			roster.Close()
			return nil
		},
		ExitErrHandler: func(*cli.Context, error) {},
	}
	app.Action = chooseCommand(app.Commands, cli.ShowAppHelp)
	prepare(app.Commands)
	return app
}

// example formats command lines for the end of a Description.
func example(lines ...string) string { return exampleTitle + "  " + strings.Join(lines, "\n  ") }

const exampleTitle = "Example:\n"

// prepare makes every command refuse a wrong call in the same way.
func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError = wrongCall
		switch {
		case len(command.Subcommands) > 0:
			command.Action = chooseCommand(command.Subcommands, cli.ShowSubcommandHelp)
			prepare(command.Subcommands)
		case command.ArgsUsage == "":
			command.HideHelpCommand, command.Before = true, refuseArguments
		default:
			command.HideHelpCommand = true
		}
	}
}

func wrongCall(c *cli.Context, err error, _ bool) error {
	return usage.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

func refuseArguments(c *cli.Context) error {
	if c.Args().Present() {
		return usage.Errorf("%s takes only flags, but got %.60q; see %s --help", c.Command.Name, c.Args().First(), c.Command.HelpName)
	}
	return nil
}

// chooseCommand is the action of a command that only holds others.
func chooseCommand(commands []*cli.Command, showHelp cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if !c.Args().Present() {
			return showHelp(c)
		}
		var names []string
		for _, command := range commands {
			if !command.Hidden {
				names = append(names, command.Name)
			}
		}
		return usage.Errorf("unknown command %.60q; the commands are %s", c.Args().First(), strings.Join(names, ", "))
	}
}

// settingName matches a setting as the library's messages name it.
var settingName = regexp.MustCompile("`[a-z0-9-]+`")

// withFlagNames names the command's settings in a message as flags.
func withFlagNames(command *cli.Command, message string) string {
	return settingName.ReplaceAllStringFunc(message, func(quoted string) string {
		if name := strings.Trim(quoted, "`"); findFlag(command, name) != nil {
			return "--" + name
		}
		return quoted
	})
}
