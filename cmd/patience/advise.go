package main

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

var adviseCommand = &cli.Command{
	Name: "advise", Usage: "say what to play in a game in progress, and how it will end",
	Description: "The advice rests only on what the player knows. docs/positions.md says how to type a position.\n\n" +
		example("patience advise --game klondike --positions mine.txt",
			"patience positions --game metro --episodes 3 | patience advise --game metro --positions - --json"),
	Flags: []cli.Flag{
		gameFlag, positionsFlag,
		textFlag("agent", "search", "take the advice of `AGENT`: search, value or a value network's file"),
		seedFlag, workersFlag, jsonFlag,
	},
	Action: steps(readGame, readAgent, advise),
}

// readPositionsToAdvise refuses any position before the first is advised on.
func readPositionsToAdvise(c *call) (positions []env.Position, err error) {
	if !c.IsSet("positions") {
		return nil, usage.Errorf("--positions is needed: a file of games in progress, or - for standard input; see patience advise --help")
	}
	err = c.readList(func(name string, r io.Reader) (err error) {
		positions, err = env.ReadPositions(c.game, name, r)
		return err
	})
	for i := 0; i < len(positions) && err == nil; i++ {
		_, err = positions[i].Views(match.ForgottenSamples, new(env.Rand))
	}
	return positions, err
}

func advise(c *call) error {
	positions, err := readPositionsToAdvise(c)
	if err != nil {
		return err
	}
	seed, asJSON, number := c.Uint64("seed"), c.Bool("json"), 0
	job := parallel.Job[match.Forecast]{Count: len(positions), Workers: c.Int("workers"), Chunk: 1, Ahead: 64}
	job.NewWorker = func() func(int, int) (match.Forecast, error) {
		forecaster := match.NewForecaster(c.game, c.player.New())
		return func(i, _ int) (match.Forecast, error) {
			if forecaster == nil {
				return match.Forecast{}, usage.Errorf("--agent: advice comes from search, value or a value network, without epsilon; search:policy=FILE takes a policy of your own")
			}
			rng := agents.EpisodeRand(seed, int64(i))
			views, _ := positions[i].Views(match.ForgottenSamples, new(env.Rand)) // as it was checked
			return forecaster.ForecastOver(c.ctx, views, &rng)
		}
	}
	job.Consume = func(forecast match.Forecast) error {
		defer func() { number++ }()
		if asJSON {
			return json.NewEncoder(c.App.Writer).Encode(adviceLineOf(number, forecast))
		}
		printForecast(c, number, forecast)
		return nil
	}
	return job.Run(c.ctx)
}

type adviceLine struct {
	Episode int `json:"episode"`
	match.Estimate
	// Surely is "won" or "lost" where that is proved.
	Surely    *string        `json:"surely"`
	Forgotten bool           `json:"forgotten"`
	Choices   []adviceChoice `json:"choices"`
}

type adviceChoice struct {
	Moves []string `json:"moves"`
	Words string   `json:"words"`
	match.Estimate
}

func adviceLineOf(number int, forecast match.Forecast) adviceLine {
	line := adviceLine{Episode: number, Estimate: forecast.Estimate, Forgotten: forecast.IsSampled, Choices: []adviceChoice{}}
	if forecast.Sure {
		line.Surely = new(forecast.Surely())
	}
	for _, choice := range forecast.Advice {
		line.Choices = append(line.Choices, adviceChoice{choice.Moves, choice.Words, choice.Estimate})
	}
	return line
}

func printForecast(c *call, number int, forecast match.Forecast) {
	const shown, wordColumns = 5, 84
	c.printf("position %d: %s", number, forecast.Say())
	if forecast.IsSampled {
		c.printf("  ?? stands for cards that the player has seen or may read, so this is over %d samples of them", match.ForgottenSamples)
	}
	if len(forecast.Advice) == 0 && forecast.Surely() != "won" {
		c.printf("  no move is left that makes progress")
	}
	for _, choice := range forecast.Advice[:min(len(forecast.Advice), shown)] {
		estimate := choice.Say()
		for line := range strings.SplitSeq(ansi.Wordwrap(choice.Words, wordColumns, ""), "\n") {
			c.printf("  %-11s  %s", estimate, line)
			estimate = ""
		}
	}
}
