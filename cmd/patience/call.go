package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// call is a command line taken apart. The library stops reading flags at the
// first positional argument, and takes any word at all as a flag's value.
type call struct {
	// path is the program's name, and then those of the commands.
	path       []string
	command    *cli.Command
	flags      []givenFlag
	positional []string
}

type givenFlag struct {
	name string
	// words is the flag as it was typed, and its value if that was a word of its own.
	words []string
}

func splitCall(commands []*cli.Command, args []string) call {
	if len(args) > 2 && args[1] == "help" {
		args = slices.Concat(args[:1], args[2:], []string{"--help"})
	}
	c := call{path: args[:1], command: &cli.Command{Subcommands: commands}}
	for len(c.path) < len(args) && c.command.Command(args[len(c.path)]) != nil {
		c.path, c.command = args[:len(c.path)+1], c.command.Command(args[len(c.path)])
	}
	rest := args[len(c.path):]
	if len(c.command.Subcommands) > 0 {
		return call{path: args, command: c.command}
	}
	for len(rest) > 0 {
		word := rest[0]
		if word == "--" {
			c.positional = append(c.positional, rest[1:]...)
			break
		}
		taken := 1
		if len(word) < 2 || word[0] != '-' {
			c.positional = append(c.positional, word)
		} else {
			name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
			if !hasValue && takesValue(c.command, name) {
				taken = min(2, len(rest))
			}
			words := rest[:taken]
			if name == "features" && !hasValue && (taken == 1 || strings.HasPrefix(words[1], "-")) {
				words, taken = []string{word + "=" + env.DefaultFeatures}, 1 // its value may be left out
			}
			c.flags = append(c.flags, givenFlag{name, words})
		}
		rest = rest[taken:]
	}
	return c
}

// args returns the call with its flags first.
func (c call) args() []string {
	args := slices.Clone(c.path)
	for _, flag := range c.flags {
		if flag.name == "help" || flag.name == "h" {
			return append(slices.Clone(c.path), flag.words...)
		}
		args = append(args, flag.words...)
	}
	if len(c.positional) > 0 && strings.HasPrefix(c.positional[0], "-") {
		args = append(args, "--")
	}
	return append(args, c.positional...)
}

// check refuses a flag that has swallowed the next, and warns of one whose earlier value is lost.
func (c call) check(warn func(string)) error {
	times := map[string]int{}
	for _, given := range c.flags {
		if !takesValue(c.command, given.name) {
			continue
		}
		last := given.words[len(given.words)-1]
		next, _, _ := strings.Cut(strings.TrimPrefix(last, "--"), "=")
		switch {
		case len(given.words) == 1 && !strings.Contains(last, "="):
			return usage.Errorf("flag needs an argument: --%s", given.name)
		case len(given.words) == 2 && strings.HasPrefix(last, "--") && findFlag(c.command, next) != nil:
			return usage.Errorf("--%s needs a value, but the flag --%s follows it", given.name, next)
		}
		times[given.name]++
		if _, isList := findFlag(c.command, given.name).(*cli.StringSliceFlag); !isList && times[given.name] == 2 {
			warn("--" + given.name + " is given more than once, and only its last value counts")
		}
	}
	return nil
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
