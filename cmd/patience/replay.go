package main

import (
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/cmd/patience/internal/screen"
	"github.com/patience-rl/patience/internal/usage"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name: "replay", Usage: "step through an episode of a dataset or a trace", ArgsUsage: "DATASET|TRACE",
		Description: "With no terminal it prints the table after every step.\n\n" +
			example("patience eval --game metro --agent advice --agent heuristic --episodes 10 --trace games.jsonl",
				"patience replay games.jsonl --agent advice --episode 3 --hint heuristic"),
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "episode", Base: 10, Usage: "show episode `NUMBER`", DefaultText: "the first"},
			&cli.StringFlag{Name: "agent", Usage: "show the game of `AGENT`, in a trace of several"},
			&cli.StringFlag{Name: "game", Usage: "the `GAME` of lines that do not name theirs"},
			&cli.StringFlag{Name: "hint", Usage: "take hints from `AGENT`", DefaultText: "the one that played, if it is built in"},
			seedFlag(), delayFlag(),
		},
		Action: replay,
	}
}

func findRecording(c *cli.Context) (_ match.Recording, err error) {
	if c.NArg() != 1 {
		return match.Recording{}, usage.Errorf("replay takes one dataset's folder or trace file, but got %d; see patience replay --help", c.NArg())
	}
	query := match.Query{Episode: -1, Agent: c.String("agent")}
	if c.IsSet("episode") {
		if query.Episode = c.Int64("episode"); query.Episode < 0 {
			return match.Recording{}, usage.Errorf("--episode is %d, want a whole number from 0", query.Episode)
		}
	}
	if c.IsSet("game") {
		if query.Game, err = readGame(c); err != nil {
			return match.Recording{}, err
		}
	}
	path := c.Args().First()
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return match.FindInDataset(path, query)
	}
	return match.FindInTrace(c.Context, path, query)
}

func replay(c *cli.Context) error {
	recording, err := findRecording(c)
	if err != nil {
		return err
	}
	// A stored name may not open a file, so its options are dropped.
	played, _, _ := strings.Cut(recording.Agent, ":")
	if strings.HasSuffix(played, ".safetensors") {
		played = "policy"
	}
	coach, err := readCoach(c, recording.Game, "hint", played)
	if err != nil {
		return err
	}
	shown := screen.Replay{Recording: recording, Coach: coach, Delay: c.Duration("delay")}
	if onScreen() {
		return shown.Show(c.Context)
	}
	return shown.Print(c.Context, c.App.Writer)
}
