package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/internal/version"
)

func newApp() *cli.App {
	app := &cli.App{
		Name:        "patience",
		Version:     version.String(),
		Usage:       "a reinforcement-learning environment for Klondike and Metro Solo",
		Description: example("patience eval --game klondike-draw3 --agent random --agent heuristic"),
		Commands:    commands(),
		// Agents' options hold commas.
		DisableSliceFlagSeparator: true,
		OnUsageError:              wrongCall,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	app.Action = chooseCommand(app.Commands, cli.ShowAppHelp)
	prepare(app.Commands)
	return app
}

// example formats command lines for the end of a Description.
func example(lines ...string) string { return "Example:\n  " + strings.Join(lines, "\n  ") }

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

// flagsFirst moves a command's flags ahead of its positional arguments, as the
// library stops reading flags at the first of those.
func flagsFirst(commands []*cli.Command, args []string) []string {
	var command *cli.Command
	start := 1
	for ; start < len(args); start++ {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[start]) })
		if i < 0 {
			break
		}
		command, commands = commands[i], commands[i].Subcommands
	}
	if command == nil || command.ArgsUsage == "" {
		return args
	}
	flags, positional := slices.Clone(args[:start]), []string(nil)
	for i := start; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			positional, i = append(positional, args[i+1:]...), len(args)
		case len(arg) < 2 || arg[0] != '-':
			positional = append(positional, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case i+1 == len(args):
			return append(flags, arg) // the library reports the missing value
		default:
			flags, i = append(flags, arg, args[i+1]), i+1
		}
	}
	if len(positional) > 0 && strings.HasPrefix(positional[0], "-") {
		flags = append(flags, "--")
	}
	return append(flags, positional...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		described, ok := flag.(cli.DocGenerationFlag)
		return ok && described.TakesValue() && slices.Contains(flag.Names(), name)
	})
}
