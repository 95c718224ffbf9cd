package main

import (
	"regexp"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

// The flags that commands share. In a flag's help, the word in backquotes stands for its value.
var (
	gameFlag        = textFlag("game", "", "play `GAME`: a preset that patience games lists, with any options after a colon")
	seedFlag        = &cli.Uint64Flag{Name: "seed", Base: 10, Usage: "seed the agents, and the unknown cards of positions, with `N`"}
	workersFlag     = intFlag("workers", 0, 0, limits.Workers, "use `N` threads, or all cores for 0; results do not depend on it")
	maxStatesFlag   = intFlag("max-states", solver.DefaultMaxStates, 1, 1e12, "let the solver give up on a position after `N` states")
	delayFlag       = durationFlag("delay", 400*time.Millisecond, time.Minute, "wait `TIME` between automatic moves")
	execTimeoutFlag = durationFlag("exec-timeout", external.DefaultTimeout, 24*time.Hour, "give an exec: agent `TIME` for each answer, or no limit for 0s (default: 1m, or 0s for a text agent)")
	jsonFlag        = switchFlag("json", "print JSON instead of text")
	forceFlag       = switchFlag("force", "replace a result that is already there")
	resumeFlag      = switchFlag("resume", "keep what is finished in --out, and do the rest")
)

// agentUsage is the help of an --agent flag.
const agentUsage = "play with `AGENT`: a name that patience agents lists, a .safetensors or .onnx file, or 'exec:COMMAND'"

func readGame(c *call) (err error) {
	if !c.IsSet("game") {
		return usage.Errorf("--game is needed, as in --game klondike; patience games lists them")
	}
	c.game, err = games.Parse(c.String("game"))
	if warner, ok := c.game.(env.Warner); ok {
		for _, warning := range warner.Warnings() {
			c.warn(warning)
		}
	}
	return err
}

func readAgent(c *call) (err error) {
	c.player, err = c.roster.Parse(c.game, c.String("agent"))
	return err
}

// ifGiven takes a step only if a flag is given.
func ifGiven(flag string, read step) step {
	return func(c *call) error {
		if !c.IsSet(flag) {
			return nil
		}
		return read(c)
	}
}

func textFlag(name, value, help string) cli.Flag {
	return &cli.StringFlag{Name: name, Value: value, Usage: help}
}

func switchFlag(name, help string) cli.Flag { return &cli.BoolFlag{Name: name, Usage: help} }

// durationFlag is a time that is refused outside 0 to most.
func durationFlag(name string, value, most time.Duration, help string) cli.Flag {
	return &cli.DurationFlag{Name: name, Value: value, Usage: help, Action: func(_ *cli.Context, given time.Duration) error {
		if given < 0 || given > most {
			return usage.Errorf("--%s is %v, want 0s to %v", name, given, most)
		}
		return nil
	}}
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

// outputFlag is the path of a result.
func outputFlag(name, value, help string) cli.Flag {
	return &cli.StringFlag{Name: name, Value: value, Usage: help, Action: func(_ *cli.Context, path string) error {
		return new(task.Path).Read("--"+name, path)
	}}
}

// valueWord matches the word of a setting's help that stands for its value.
var valueWord = regexp.MustCompile(` (FILE|DIR|SET|I/N|N)\b`)

// settingFlags has a flag for each of the library's settings, which reads and checks their text.
func settingFlags(list []settings.Setting) (flags []cli.Flag) {
	for _, s := range list {
		switch help := valueWord.ReplaceAllString(s.Help, " `$1`"); {
		case s.Default() == "false":
			flags = append(flags, switchFlag(s.Name, help))
		case s.Name == "data":
			flags = append(flags, &cli.StringSliceFlag{Name: s.Name, Usage: help + "; give it again to mix several"})
		default:
			flags = append(flags, &cli.StringFlag{Name: s.Name, Usage: help, DefaultText: s.Default()})
		}
	}
	return flags
}

// given returns the text of those of the settings whose flags are given.
func (c *call) given(list []settings.Setting) map[string]string {
	texts := map[string]string{}
	for _, s := range list {
		if c.IsSet(s.Name) {
			texts[s.Name] = c.String(s.Name)
		}
	}
	return texts
}
