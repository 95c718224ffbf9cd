package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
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
	visit([]string{"patience"}, &cli.Command{Subcommands: commands()})
}

func checkExampleFlags(t *testing.T, line string) {
	root := &cli.Command{Subcommands: commands()}
	var command *cli.Command
	for _, word := range strings.Fields(line) {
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
