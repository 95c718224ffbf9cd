package main

import (
	"bufio"
	"context"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/progress"
)

// call is one run of a command: its flags, its output, and what its steps have read so far.
type call struct {
	*cli.Context
	ctx context.Context
	// records holds back the output of a recordPrinter.
	records *bufio.Writer
	bar     *progress.Bar
	roster  catalog.Roster

	game env.Game
	// deals are those of all shards together, until keepShard.
	deals  env.Deals
	shard  task.Shard
	player agents.Player
}

// step is a part of a command. Those that commands share, such as readGame, fill in the call.
type step func(*call) error

// steps returns the action that takes them in turn, and then clears up.
func steps(all ...step) cli.ActionFunc {
	return func(flags *cli.Context) error {
		c := &call{Context: flags, ctx: flags.Context, records: bufio.NewWriter(flags.App.Writer), bar: progress.New()}
		c.roster.Note, c.roster.Timeout = c.note, c.Duration("exec-timeout")
		defer c.roster.Close()
		defer c.bar.Close()
		for _, step := range all {
			if err := step(c); err != nil {
				return err
			}
		}
		return c.records.Flush()
	}
}
