package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

func gameFlag() cli.Flag {
	return &cli.StringFlag{Name: "game", Usage: "`GAME` as preset[:key=value,…]; see patience games"}
}

func readGame(c *cli.Context) (env.Game, error) {
	if !c.IsSet("game") {
		return nil, usage.Errorf("--game is needed, as in --game klondike-draw3; patience games lists them")
	}
	game, err := games.Parse(c.String("game"))
	if warner, ok := game.(env.Warner); ok {
		for _, warning := range warner.Warnings() {
			notef(c, "warning: %s", warning)
		}
	}
	return game, err
}

// agentUsage is the help of an --agent flag.
const agentUsage = "`AGENT` as name[:key=value,…], a .safetensors or .onnx file, or 'exec:COMMAND'; see patience agents"

func readPlayer(c *cli.Context, game env.Game, text string) (agents.Player, error) {
	if text == "" {
		return agents.Player{}, usage.Errorf("--agent is needed, as in --agent heuristic; patience agents lists them")
	}
	return roster(c).Parse(game, text)
}

func roster(c *cli.Context) *catalog.Roster {
	roster := c.App.Metadata[rosterKey].(*catalog.Roster)
	roster.Note, roster.Timeout = notes(c, "note"), c.Duration("exec-timeout")
	return roster
}

// rosterKey finds, in the app's Metadata, the roster whose programs are ended when the command is.
const rosterKey = "roster"

func execTimeoutFlag() cli.Flag {
	flag := durationFlag("exec-timeout", external.DefaultTimeout, 24*time.Hour, "give an exec: agent `TIME` for each answer, or no limit for 0s")
	flag.DefaultText = "1m, or 0s for text"
	return flag
}

// durationFlag is a time that is refused outside 0 to most.
func durationFlag(name string, value, most time.Duration, help string) *cli.DurationFlag {
	return &cli.DurationFlag{Name: name, Value: value, Usage: help, Action: func(_ *cli.Context, given time.Duration) error {
		if given < 0 || given > most {
			return usage.Errorf("--%s is %v, want 0s to %v", name, given, most)
		}
		return nil
	}}
}

// intFlag is a whole number that is refused outside low to high.
func intFlag(name string, value, low, high int, help string) *cli.IntFlag {
	return &cli.IntFlag{Name: name, Value: value, Usage: help, Base: 10, Action: func(_ *cli.Context, given int) error {
		if given < low || given > high {
			return usage.Errorf("--%s is %d, want a whole number from %d to %d", name, given, low, high)
		}
		return nil
	}}
}

func workersFlag() cli.Flag {
	flag := intFlag("workers", 0, 0, limits.Workers, "use `N` threads; results do not depend on it")
	flag.DefaultText = "all cores"
	return flag
}

func seedFlag() cli.Flag {
	return &cli.Uint64Flag{Name: "seed", Base: 10, Usage: "`SEED` of the agents' randomness, and of a position's unknown cards"}
}

func jsonFlag() cli.Flag {
	return switchFlag("json", "print JSON instead of a table")
}

func forceFlag() cli.Flag {
	return switchFlag("force", "replace a result that is already there")
}

func resumeFlag() cli.Flag {
	return switchFlag("resume", "keep what is finished in --out, and do the rest")
}

func switchFlag(name, help string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: help, DisableDefaultText: true}
}

// outputFlag is the path of a result.
func outputFlag(name, help string) *cli.StringFlag {
	return &cli.StringFlag{Name: name, Usage: help, Action: func(_ *cli.Context, path string) error {
		return new(task.Path).Read("--"+name, path)
	}}
}

// inputFiles lists the files that the command's flags have it read, for output.CheckApart.
func inputFiles(c *cli.Context) map[string][]string {
	inputs := map[string][]string{"game": games.Files(c.String("game"))}
	if list := listFlag(c); c.String(list) != "-" {
		inputs[list] = []string{c.String(list)}
	}
	return inputs
}
