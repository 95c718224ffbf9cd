package main

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/tables"
)

// Every command's help shows an example of that command, with flags that it has.
func TestEveryHelpHasAnExample(t *testing.T) {
	var visit func(path []string, command *cli.Command)
	visit = func(path []string, command *cli.Command) {
		var help bytes.Buffer
		app := newApp()
		app.Writer = &help
		if err := app.Run(append(slices.Clone(path), "--help")); err != nil {
			t.Fatalf("%v --help: %v", path, err)
		}
		_, examples, _ := strings.Cut(help.String(), "Example:\n")
		examples, _, _ = strings.Cut(examples, "\n\n")
		if name := strings.Join(path, " "); !strings.Contains(examples, name) {
			t.Errorf("the help of %s has no example of it:\n%s", name, &help)
		}
		for line := range strings.Lines(examples) {
			checkExampleFlags(t, line)
		}
		for _, sub := range command.Subcommands {
			visit(append(slices.Clone(path), sub.Name), sub)
		}
	}
	visit([]string{"patience"}, &cli.Command{Subcommands: commands})
}

func checkExampleFlags(t *testing.T, line string) {
	root := &cli.Command{Subcommands: commands}
	var command *cli.Command
	// The flags in an exec: agent's command are its own.
	for _, word := range strings.Fields(regexp.MustCompile(`'exec:[^']*'`).ReplaceAllString(line, "")) {
		name, isFlag := strings.CutPrefix(word, "--")
		switch {
		case word == "patience":
			command = root
		case command == nil || word == "--" || word == "|" || word == "&&":
			command = nil
		case command.Command(word) != nil:
			command = command.Command(word)
		case isFlag && !slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) }):
			t.Errorf("%s has no flag %s, as in the example %s", command.Name, word, line)
		}
	}
}

func TestHelpAndTablesFitAHundredColumns(t *testing.T) {
	long := "heuristic:label=" + strings.Repeat("long/", 11)
	lines := []string{"games", "agents", "spec --game klondike", "spec --game metro:observation=moves", "train ppo --help", "train td --help",
		"eval --game metro --episodes 9 --solve --agreement --agent " + long + "a --agent " + long + "b"}
	for _, command := range commands {
		lines = append(lines, command.Name+" --help")
	}
	for _, line := range lines {
		for printed := range strings.Lines(printedBy(t, line)) {
			// A game's id is one word.
			if utf8.RuneCountInString(printed) > tables.MaxWidth+1 && len(strings.Fields(printed)) > 1 {
				t.Errorf("%s prints %s", line, printed)
			}
		}
	}
}

func TestOneDealHasNoInterval(t *testing.T) {
	for _, line := range []string{"eval --agent random --agent advice --solve", "solve"} {
		if printed := printedBy(t, line+" --game metro --episodes 1"); strings.Contains(printed, "95%") || !strings.Contains(printed, "winnable") {
			t.Errorf("%s prints %s", line, printed)
		}
	}
}

func printedBy(t *testing.T, line string) string {
	var printed strings.Builder
	app := newApp()
	app.Writer, app.ErrWriter = &printed, &printed
	if err := app.Run(strings.Fields("patience " + line)); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return printed.String()
}
