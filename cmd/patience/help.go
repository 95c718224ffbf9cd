package main

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

type flagGroup struct{ title, names string }

// flagGroups orders every command's help. A flag that none names comes under otherFlags.
var flagGroups = []flagGroup{
	{"Flags", "game agent data out time steps episodes"},
	{otherFlags, ""},
	{"Deals", "split start deals positions deal-order shard"},
	{"Network", "init features hidden"},
	{"Optimiser", "learning-rate final-learning-rate warmup adam-beta1 adam-beta2 adam-epsilon weight-decay max-grad-norm"},
	{"Validation and logs", "eval-every eval-episodes log-every checkpoint-every"},
	{"Output", "json trace differences resume force config"},
	{"Machine", "workers device threads exec-timeout"},
}

const otherFlags = "Options"

// printHelp stands in for the library's templates, which neither order groups nor wrap.
func printHelp(out io.Writer, _ string, subject any) {
	command, isCommand := subject.(*cli.Command)
	if !isCommand {
		app := subject.(*cli.App)
		command = &cli.Command{HelpName: app.Name, Usage: app.Usage, Description: app.Description, Subcommands: app.Commands, Flags: app.Flags}
	}
	var commands table
	for _, sub := range command.VisibleCommands() {
		if sub.Name != "help" {
			commands.add("  "+sub.Name, sub.Usage)
		}
	}
	arguments := strings.TrimSpace("[flags] " + command.ArgsUsage)
	if len(commands) > 0 {
		arguments = "COMMAND [flags]"
	}
	about, examples, _ := strings.Cut(command.Description, exampleTitle)
	about = wrap(fmt.Sprintf("%s: %s\n\nUsage: %s %s\n\n%s", command.HelpName, command.Usage, command.HelpName, arguments, about), maxWidth)
	text := about + exampleTitle + examples + "\n"
	if len(commands) > 0 {
		text += "\nCommands:\n" + commands.String()
	}
	_, _ = io.WriteString(out, text+flagsHelp(command.VisibleFlags()))
}

// flagsHelp sets all groups out as one table, so that their columns line up.
func flagsHelp(flags []cli.Flag) string {
	var rows table
	for _, group := range flagGroups {
		names := strings.Fields(group.names)
		members := slices.DeleteFunc(slices.Clone(flags), func(flag cli.Flag) bool { return groupOf(flag) != group.title })
		slices.SortStableFunc(members, func(a, b cli.Flag) int { return slices.Index(names, a.Names()[0]) - slices.Index(names, b.Names()[0]) })
		if len(members) > 0 {
			rows = append(rows, []string{"", ""}, []string{group.title + ":", ""})
		}
		for _, flag := range members {
			rows.add(describeFlag(flag))
		}
	}
	return rows.String()
}

func groupOf(flag cli.Flag) string {
	if flag == cli.HelpFlag {
		return ""
	}
	for _, group := range flagGroups {
		if slices.Contains(strings.Fields(group.names), flag.Names()[0]) {
			return group.title
		}
	}
	return otherFlags
}

// placeholder is the word of a flag's help that stands for its value.
var placeholder = regexp.MustCompile("`([^`]*)`")

func describeFlag(flag cli.Flag) (name, help any) {
	described := flag.(cli.DocGenerationFlag)
	usage, text := "  --"+flag.Names()[0], described.GetUsage()
	if described.TakesValue() {
		usage += " " + cmp.Or(strings.Trim(placeholder.FindString(text), "`"), "X")
		if value := strings.Trim(described.GetDefaultText(), `"`); value != "" {
			text += " (default: " + value + ")"
		}
	}
	return usage, placeholder.ReplaceAllString(text, "$1")
}
