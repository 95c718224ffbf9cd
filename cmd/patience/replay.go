package main

import (
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/cmd/patience/internal/screen"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name: "replay", Usage: "step through an episode of a dataset or a trace", ArgsUsage: "DATASET|TRACE",
		Description: "With no terminal it prints the moves.\n\n" +
			example("patience eval --game metro --agent advice --agent heuristic --episodes 10 --trace games.jsonl",
				"patience replay games.jsonl --agent advice --episode 3 --hint heuristic"),
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "episode", Base: 10, Usage: "show episode `NUMBER`", DefaultText: "the first"},
			&cli.StringFlag{Name: "agent", Usage: "show the game of `AGENT`, in a trace of several"},
			intFlag("repeat", 0, 0, limits.Repeats, "show repeat `NUMBER`, in a trace from eval --repeats"),
			&cli.StringFlag{Name: "game", Usage: "the `GAME` of lines that do not name theirs"},
			&cli.StringFlag{Name: "hint", Usage: "take hints from `AGENT`", DefaultText: "the one that played, if it is built in"},
			switchFlag("tables", "with no terminal, also print the table after every step"),
			execTimeoutFlag(), seedFlag(), delayFlag(),
		},
		Action: replay,
	}
}

func findRecording(c *cli.Context) (_ recordings.Recording, err error) {
	if c.NArg() != 1 {
		return recordings.Recording{}, usage.Errorf("replay takes one dataset's folder or trace file, but got %d; see patience replay --help", c.NArg())
	}
	query := recordings.Query{Episode: -1, Agent: c.String("agent"), Repeat: c.Int("repeat")}
	if c.IsSet("episode") {
		query.Episode = c.Int64("episode")
		if query.Episode < 0 {
			return recordings.Recording{}, usage.Errorf("--episode is %d, want a whole number from 0", query.Episode)
		}
	}
	if c.IsSet("game") {
		if query.Game, err = readGame(c); err != nil {
			return recordings.Recording{}, err
		}
	}
	return recordings.Find(c.Context, c.Args().First(), query)
}

func replay(c *cli.Context) error {
	recording, err := findRecording(c)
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
	shown := screen.Replay{Recording: recording, Coach: coach, Delay: c.Duration("delay")}
	if onScreen() {
		return shown.Show(c.Context)
	}
	return shown.Print(c.Context, c.App.Writer, c.Bool("tables"))
}
