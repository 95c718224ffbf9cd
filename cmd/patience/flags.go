package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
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
	if game, ok := game.(*metro.Game); ok {
		for _, warning := range game.Rules().Pack.Warnings() {
			notef(c, "warning: in the pack, %s", warning)
		}
	}
	return game, err
}

// agentUsage is the help of an --agent flag.
const agentUsage = "`AGENT` as name[:key=value,…] or a .safetensors policy; see patience agents"

func readPlayer(c *cli.Context, game env.Game, text string) (agents.Player, error) {
	if text == "" {
		return agents.Player{}, usage.Errorf("--agent is needed, as in --agent heuristic; patience agents lists them")
	}
	return catalog.Parse(game, text, func(text string) { notef(c, "note: %s", text) })
}

// intFlag is a whole number that is refused outside low to high.
func intFlag(name string, value, low, high int, help string) cli.Flag {
	return &cli.IntFlag{Name: name, Value: value, Usage: help, Base: 10, Action: func(_ *cli.Context, given int) error {
		if given < low || given > high {
			return usage.Errorf("--%s is %d, want a whole number from %d to %d", name, given, low, high)
		}
		return nil
	}}
}

func workersFlag() cli.Flag {
	return intFlag("workers", 0, 0, limits.Workers, "use `N` threads, or all cores for 0; results do not depend on it")
}

func seedFlag() cli.Flag {
	return &cli.Uint64Flag{Name: "seed", Base: 10, Usage: "`SEED` of the agents' randomness"}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON instead of a table", DisableDefaultText: true}
}

func forceFlag() cli.Flag {
	return &cli.BoolFlag{Name: "force", Usage: "replace a result that is already there", DisableDefaultText: true}
}

func resumeFlag() cli.Flag {
	return &cli.BoolFlag{Name: "resume", Usage: "keep what is finished in --out, and do the rest", DisableDefaultText: true}
}

// refuseExisting guards the file that a flag would write, unless --force is given.
func refuseExisting(c *cli.Context, flag, path string) error {
	if _, err := os.Lstat(path); err != nil || c.Bool("force") {
		return nil
	}
	return usage.Errorf("--%s: %s exists; choose another name, or give --force to replace it", flag, path)
}
