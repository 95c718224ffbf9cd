// Patience is a reinforcement-learning environment for Klondike and Metro
// Solo. It trains agents, compares them, solves deals and exports rollouts.
//
// Start at commands, in this file. A command's own file holds its flags and
// its printing, and calls the library for the rest. Its action is a list of steps (call.go).
package main

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/screen"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/usage"
)

// Exit statuses, beside 0 for success.
const (
	exitFailure     = 1
	exitBadInput    = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// commands lists the program's commands in the order of its help. Blank lines
// set the groups apart.
var commands = []*cli.Command{
	gamesCommand,
	agentsCommand,
	specCommand,
	dealCommand,
	gradeCommand,
	positionsCommand,

	playCommand,
	adviseCommand,
	replayCommand,
	reportCommand,

	trainCommand,
	evalCommand,
	compareCommand,
	solveCommand,
	mergeCommand,

	exportCommand,
	verifyCommand,

	benchCommand,
	doctorCommand,
	completionCommand,
	completeCommand,
}

func main() { os.Exit(run(os.Args)) }

func run(args []string) int {
	ctx, stop := untilInterrupted()
	defer stop()

	stdout := &checkedWriter{to: os.Stdout}
	app := newApp()
	app.Writer = stdout
	command, _ := findCommand(app.Commands, args[1:])
	args, err := tidy(args)
	if err == nil {
		err = app.RunContext(ctx, args)
	}
	if err == nil && stdout.err != nil {
		err = fmt.Errorf("cannot write the results: %w", stdout.err)
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil || errors.Is(err, screen.ErrInterrupted):
		fmt.Fprintln(os.Stderr, "patience: interrupted")
		return exitInterrupted
	case errors.Is(stdout.err, syscall.EPIPE) && errors.Is(err, stdout.err):
		return exitClosedPipe
	}
	fmt.Fprintln(os.Stderr, "patience:", plaintext.Lines(withFlagNames(command, err.Error())))
	// The library's own exit errors are all wrong calls.
	if usage.Is(err) || errors.As(err, new(cli.ExitCoder)) {
		return exitBadInput
	}
	return exitFailure
}
