package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// findCommand follows the words that name commands, and returns the last of those and the other words.
func findCommand(commands []*cli.Command, words []string) (command *cli.Command, rest []string) {
	command = &cli.Command{Subcommands: commands}
	for len(words) > 0 && command.Command(words[0]) != nil {
		command, words = command.Command(words[0]), words[1:]
	}
	return command, words
}

// tidy rewrites a command line for the library, which stops reading flags at the
// first positional argument, and takes any word at all as a flag's value.
func tidy(args []string) ([]string, error) {
	command, rest := findCommand(commands, args[1:])
	path := args[:len(args)-len(rest)]
	if len(command.Subcommands) == 0 {
		rest, err := putFlagsFirst(command, rest)
		return slices.Concat(path, rest), err
	}
	if len(rest) > 0 && rest[0] == "help" {
		return slices.Concat(path, rest[1:], []string{"--help"}), nil
	}
	return args, nil
}

// putFlagsFirst also joins each flag to its value, and warns of one whose earlier value is lost.
func putFlagsFirst(command *cli.Command, words []string) (flags []string, _ error) {
	positional, times := []string{"--"}, map[string]int{}
	for ; len(words) > 0; words = words[1:] {
		word, name := words[0], flagName(words[0])
		switch {
		case word == "--":
			return slices.Concat(flags, positional, words[1:]), nil
		case len(word) < 2 || word[0] != '-':
			positional = append(positional, word)
		case name == "help" || name == "h" || len(words) > 1 && words[1] == "--help":
			return []string{"--help"}, nil
		case strings.Contains(word, "=") || !takesValue(command, name):
			flags = append(flags, word)
		case name == "features" && (len(words) == 1 || strings.HasPrefix(words[1], "-")):
			flags = append(flags, word+"="+env.DefaultFeatures) // its value may be left out
		case len(words) == 1:
			return nil, usage.Errorf("flag needs an argument: --%s", name)
		case strings.HasPrefix(words[1], "--") && findFlag(command, flagName(words[1])) != nil:
			return nil, usage.Errorf("--%s needs a value, but the flag --%s follows it", name, flagName(words[1]))
		default:
			flags, words = append(flags, word+"="+words[1]), words[1:]
		}
		times[name]++
		if _, isList := findFlag(command, name).(*cli.StringSliceFlag); times[name] == 2 && takesValue(command, name) && !isList {
			fmt.Fprintf(os.Stderr, "warning: --%s is given more than once, and only its last value counts\n", name)
		}
	}
	return append(flags, positional...), nil
}

// flagName returns "" for a word that is no flag.
func flagName(word string) string {
	if !strings.HasPrefix(word, "-") {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return name
}

func findFlag(command *cli.Command, name string) cli.Flag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func takesValue(command *cli.Command, name string) bool {
	described, ok := findFlag(command, name).(cli.DocGenerationFlag)
	return ok && described.TakesValue()
}
