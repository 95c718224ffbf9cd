package main

import (
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/internal/version"
)

func newApp() *cli.App {
	cli.HelpPrinter = printHelp
	prepare(commands)
	return &cli.App{
		Name:        "patience",
		Version:     version.String(),
		Usage:       "a reinforcement-learning environment for Klondike and Metro Solo",
		Description: example("patience eval --game klondike --agent random --agent heuristic"),
		Commands:    commands,
		Action:      chooseCommand,
		// Agents' options hold commas.
		DisableSliceFlagSeparator: true,
		HideHelpCommand:           true,
		OnUsageError:              wrongCall,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
}

// example formats command lines for the end of a Description.
func example(lines ...string) string { return exampleTitle + "  " + strings.Join(lines, "\n  ") }

const exampleTitle = "Example:\n"

// prepare makes every command refuse a wrong call in the same way.
func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError, command.HideHelpCommand = wrongCall, true
		if len(command.Subcommands) > 0 {
			command.Action = chooseCommand
			prepare(command.Subcommands)
		} else {
			command.Before = checkArguments
		}
	}
}

func wrongCall(c *cli.Context, err error, _ bool) error {
	return usage.Errorf("%w; see %s --help", err, c.Command.HelpName)
}

// checkArguments goes by ArgsUsage, which ends in an ellipsis if there may be several. UsageText says what they are.
func checkArguments(c *cli.Context) error {
	switch command := c.Command; {
	case command.ArgsUsage == "" && c.NArg() > 0:
		return usage.Errorf("%s takes only flags, but got %.60q; see %s --help", command.Name, c.Args().First(), command.HelpName)
	case command.ArgsUsage != "" && c.NArg() == 0:
		return usage.Errorf("%s needs %s; see %s --help", command.Name, command.UsageText, command.HelpName)
	case c.NArg() > 1 && !strings.HasSuffix(command.ArgsUsage, "…"):
		return usage.Errorf("%s takes %s, but got %d arguments; see %s --help", command.Name, command.UsageText, c.NArg(), command.HelpName)
	}
	return nil
}

// chooseCommand is the action of a command that only holds others.
func chooseCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowSubcommandHelp(c)
	}
	return usage.Errorf("unknown command %.60q; the commands are %s", c.Args().First(), strings.Join(commandNames(c.Command), ", "))
}

func commandNames(parent *cli.Command) (names []string) {
	for _, command := range parent.VisibleCommands() {
		names = append(names, command.Name)
	}
	return names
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
