package main

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/tables"
)

type flagGroup struct{ title, names string }

// flagGroups orders every command's help. The group without names takes the flags that no other has.
var flagGroups = []flagGroup{
	{"Main flags", "game agent data out time steps episodes"},
	{"Options", ""},
	{"Deals", "split start deals positions deal-order shard"},
	{"Network", "init features hidden"},
	{"Optimiser", "learning-rate final-learning-rate warmup adam-beta1 adam-beta2 adam-epsilon weight-decay max-grad-norm"},
	{"Validation and logs", "eval-every eval-episodes log-every checkpoint-every"},
	{"Output", "json trace differences resume force config"},
	{"Machine", "workers device threads exec-timeout"},
}

// printHelp stands in for the library's templates, which neither order groups nor wrap.
func printHelp(out io.Writer, _ string, subject any) {
	command, isCommand := subject.(*cli.Command)
	if !isCommand {
		app := subject.(*cli.App)
		command = &cli.Command{HelpName: app.Name, Usage: app.Usage, Description: app.Description, Subcommands: app.Commands, Flags: app.Flags}
	}
	// All groups are one table, so that their columns line up.
	rows, arguments := new(tables.Table), strings.TrimSpace("[flags] "+command.ArgsUsage)
	for i, sub := range command.VisibleCommands() {
		if i == 0 {
			arguments, rows.Rows = "COMMAND [flags]", groupHeading("Commands")
		}
		rows.Add("  "+sub.Name, sub.Usage)
	}
	for _, group := range flagGroups {
		for i, flag := range flagsOf(command, group.names) {
			if i == 0 {
				rows.Rows = append(rows.Rows, groupHeading(group.title)...)
			}
			rows.Add(describeFlag(flag))
		}
	}
	about, examples, _ := strings.Cut(command.Description, exampleTitle)
	about = fmt.Sprintf("%s: %s\n\nUsage: %s %s\n\n%s", command.HelpName, command.Usage, command.HelpName, arguments, about)
	_, _ = fmt.Fprintf(out, "%s%s%s\n%s\n", tables.Wrap(about, tables.MaxWidth), exampleTitle, examples, rows)
}

func groupHeading(title string) [][]string { return [][]string{{"", ""}, {title + ":", ""}} }

// flagsOf returns a command's flags in the group with those names.
func flagsOf(command *cli.Command, names string) (flags []cli.Flag) {
	if names == "" {
		return slices.DeleteFunc(command.VisibleFlags(), isGrouped)
	}
	for name := range strings.FieldsSeq(names) {
		if flag := findFlag(command, name); flag != nil {
			flags = append(flags, flag)
		}
	}
	return flags
}

func isGrouped(flag cli.Flag) bool {
	return flag == cli.HelpFlag || slices.ContainsFunc(flagGroups, func(group flagGroup) bool {
		return slices.Contains(strings.Fields(group.names), flag.Names()[0])
	})
}

// placeholder is the word of a flag's help that stands for its value.
var placeholder = regexp.MustCompile("`([^`]*)`")

func describeFlag(flag cli.Flag) (name, help any) {
	described := flag.(cli.DocGenerationFlag)
	usage, text := "  --"+flag.Names()[0], described.GetUsage()
	if described.TakesValue() {
		usage += " " + cmp.Or(strings.Trim(placeholder.FindString(text), "`"), "VALUE")
		if value := strings.Trim(described.GetDefaultText(), `"`); value != "" && !strings.Contains(text, "(default: ") {
			text += " (default: " + value + ")"
		}
	}
	return usage, placeholder.ReplaceAllString(text, "$1")
}
