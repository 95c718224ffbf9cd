package main

import (
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/cmd/patience/internal/screen"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

var replayCommand = &cli.Command{
	Name: "replay", Usage: "step through an episode of a dataset or a trace",
	ArgsUsage: "DATASET|TRACE", UsageText: "one dataset's folder or trace file",
	Description: "With no terminal, it prints the moves.\n\n" +
		example("patience eval --game metro --agent advice --agent heuristic --episodes 10 --trace games.jsonl",
			"patience replay games.jsonl --agent advice --episode 3 --hint heuristic"),
	Flags: []cli.Flag{
		&cli.Int64Flag{Name: "episode", Base: 10, Usage: "show episode `NUMBER`", DefaultText: "the first"},
		textFlag("agent", "", "show the game of `AGENT`, if the trace holds several agents' games"),
		intFlag("repeat", 0, 0, limits.Repeats, "show repeat `NUMBER`, in a trace from eval --repeats"),
		textFlag("game", "", "read the trace as `GAME`, where its lines name no game"),
		&cli.StringFlag{Name: "hint", Usage: "take hints from `AGENT`", DefaultText: "the one that played, if it is built in"},
		switchFlag("tables", "with no terminal, also print the table after every step"),
		execTimeoutFlag, seedFlag, delayFlag,
	},
	Action: steps(ifGiven("game", readGame), replay),
}

func replay(c *call) error {
	query := recordings.Query{Episode: -1, Agent: c.String("agent"), Repeat: c.Int("repeat"), Game: c.game}
	if c.IsSet("episode") {
		query.Episode = c.Int64("episode")
		if query.Episode < 0 {
			return usage.Errorf("--episode is %d, want a whole number from 0", query.Episode)
		}
	}
	recording, err := recordings.Find(c.ctx, c.Args().First(), query)
	if err != nil {
		return err
	}
	// What is stored may not open a file.
	played := recording.Kind
	if catalog.Files(played) != nil {
		played = ""
	}
	coach, err := readCoach(c, recording.Game, "hint", played)
	if err != nil {
		return err
	}
	replayer, err := screen.NewReplayer(c.ctx, coach, recording, c.Duration("delay"))
	if err != nil {
		return err
	}
	if onScreen() {
		return replayer.Show()
	}
	return replayer.Print(c.App.Writer, c.Bool("tables"))
}
